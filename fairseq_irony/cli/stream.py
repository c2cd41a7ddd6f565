"""What `rewrite` and `detect` share: lines or a table come in, and each gets its answer as soon as it has one."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from fairseq_irony.errors import InputError
from fairseq_irony.io import output, tables
from fairseq_irony.io.lines import read_blocks
from fairseq_irony.io.markdown import mark_prose
from fairseq_irony.io.rows import Cell, Row, Table
from fairseq_irony.io.source import suffix_of

_BLOCK_ROWS, _BLOCK_CHARACTERS = 2048, 1 << 18  # a block of a table ends at whichever comes first


class Answer(NamedTuple):
    cells: Sequence[str]  # for a table, or between tabs; a number is `Unquoted`
    record: dict[str, Any]  # for --json


class _Item(NamedTuple):
    text: str
    is_prose: bool = True
    row: Row = Row(None, 0)  # if it is from a table


Answerer = Callable[[list[str]], Iterable[Answer]]


class Stream:
    def __init__(
        self,
        file: Path | None,
        column: str | None,
        out: Path | None = None,
        not_prose: Callable[[str], Answer] | None = None,
    ) -> None:
        """`not_prose` answers for the lines of fenced code and front matter in plain text, in place of the model."""
        file, self.out = (None if path == Path("-") else path for path in (file, out))
        self.not_prose = not_prose
        if self.out:
            output.check_new(self.out, [file])
        column = tables.column_of(file, column, "text")
        self.table = tables.open_table(file, column) if column else None
        if self.table:
            self.blocks = _blocks_of(self.table)
        elif not_prose:
            marked = mark_prose(read_blocks(file), str(file or "standard input"), suffix_of(file))
            self.blocks = ([_Item(*line) for line in lines] for lines in marked)
        else:
            self.blocks = ([_Item(line) for line in lines] for lines in read_blocks(file))
        if file:  # refuse a bad file before the seconds that torch takes to load
            self.blocks = chain(list(islice(self.blocks, 1)), self.blocks)

    def write(self, answer: Answerer, columns: Sequence[str], as_json: bool) -> None:
        answer([])  # and bad options before waiting for input
        suffix, answered = suffix_of(self.out), self._answered(answer)
        if as_json and suffix in tables.SUFFIXES and suffix not in tables.JSON_SUFFIXES:
            raise InputError(f"{self.out}: --json writes JSON lines; name a .jsonl file, or leave --json out")

        def padded(found: Answer) -> list[Cell]:
            return [*found.cells, *[None] * (len(columns) - len(found.cells))]

        if self.table and not as_json:
            output.write_table(self.table, self.out, columns, ((item.row, padded(found)) for item, found in answered))
        elif suffix in tables.SUFFIXES and not as_json:
            rows: Iterable[tuple[output.Fields, list[Cell]]]
            rows = (({"text": item.text}, padded(found)) for item, found in answered)
            output.write_new_table(self.out, ["text"], columns, rows)
        else:
            with output.text_output(self.out) as text:
                for _, (cells, record) in answered:
                    print(json.dumps(record, ensure_ascii=False) if as_json else "\t".join(cells), file=text)

    def _answered(self, answer: Answerer) -> Iterator[tuple[_Item, Answer]]:
        is_watched = sys.stdout.isatty() and not self.out
        with tqdm(unit=" lines", delay=3, leave=False, disable=is_watched or None) as progress:
            for block in self.blocks:
                answers = iter(answer([item.text for item in block if item.is_prose]))
                for item in block:
                    yield item, self.not_prose(item.text) if self.not_prose and not item.is_prose else next(answers)
                sys.stdout.flush()
                progress.update(len(block))


def _blocks_of(table: Table) -> Iterator[list[_Item]]:
    block, size = [], 0
    for row, text in table:
        block.append(_Item(text, row=row))
        size += max(len(row.typed), len(text))
        if len(block) == _BLOCK_ROWS or size >= _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block
