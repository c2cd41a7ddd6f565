"""What `rewrite` and `detect` share: lines or a table come in, and each gets its answer as soon as it has one."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from fairseq_irony.io import tables
from fairseq_irony.io.lines import read_blocks

_BLOCK = 2048  # rows


class Answer(NamedTuple):
    cells: list[str]  # for a table, or between tabs
    record: dict[str, Any]  # for --json


class Stream:
    def __init__(self, file: Path | None, column: str | None) -> None:
        file = None if file == Path("-") else file
        column = tables.column_of(file, column, "text")
        self.table = tables.open_table(file, column) if column else None
        if self.table:
            rows = iter(self.table)
            self.blocks = iter(lambda: list(islice(rows, _BLOCK)), [])
        else:
            self.blocks = ([(None, line) for line in lines] for lines in read_blocks(file))
        if file:  # refuse a bad file before the seconds that torch takes to load
            self.blocks = chain(list(islice(self.blocks, 1)), self.blocks)

    def write(self, answer: Callable[[list[str]], Iterable[Answer]], columns: Sequence[str], as_json: bool) -> None:
        answer([])  # and bad options before waiting for input
        if self.table and not as_json:
            self.table.write_header(sys.stdout, columns)
        with tqdm(unit=" lines", delay=3, leave=False, disable=sys.stdout.isatty() or None) as progress:
            for block in self.blocks:
                for (row, _), (cells, record) in zip(block, answer([text for _, text in block]), strict=True):
                    if as_json:
                        print(json.dumps(record, ensure_ascii=False))
                    elif self.table:
                        self.table.write_row(sys.stdout, row, cells + [""] * (len(columns) - len(cells)))
                    else:
                        print("\t".join(cells))
                sys.stdout.flush()
                progress.update(len(block))
