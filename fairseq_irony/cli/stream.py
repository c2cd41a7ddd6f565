"""What `rewrite` and `detect` share: lines or a table come in, and each gets its answer as soon as it has one."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from fairseq_irony.answers.job import Answer, Answerer
from fairseq_irony.cli.heap import trimming_heap
from fairseq_irony.errors import InputError
from fairseq_irony.io import output, tables
from fairseq_irony.io.lines import read_blocks
from fairseq_irony.io.markdown import mark_prose
from fairseq_irony.io.rows import Row
from fairseq_irony.io.source import name_of, suffix_of

_BLOCK_ROWS, _BLOCK_CHARACTERS = 2048, 1 << 18  # a block ends at whichever comes first


class _Item(NamedTuple):
    text: str
    is_prose: bool = True
    row: Row = Row(None, 0)  # if it is from a table


class Stream:
    def __init__(
        self,
        file: Path | None,
        column: str | None,
        out: Path | None = None,
        not_prose: Callable[[str], Answer] | None = None,
        nbest: int = 1,
    ) -> None:
        """`not_prose` answers for the lines of fenced code and front matter in plain text, in place of the model.

        An answer holds its text up to `nbest` times, so a block is that many times smaller.
        """
        file, self.out = (None if path == Path("-") else path for path in (file, out))
        self.not_prose = not_prose
        if self.out:
            output.check_new(self.out, [file])
        column = tables.column_of(file, column, "text")
        self.table = tables.open_table(file, column) if column else None
        self.blocks = _blocks_of(self._arrivals(file), _BLOCK_CHARACTERS // nbest)
        if file:  # refuse a bad file before the seconds that torch takes to load
            self.blocks = chain(list(islice(self.blocks, 1)), self.blocks)

    def _arrivals(self, file: Path | None) -> Iterable[Iterable[_Item]]:
        """The items that can be answered together: a whole table, or the lines that have come so far."""
        if self.table:
            return [(_Item(text, row=row) for row, text in self.table)]
        if self.not_prose:
            marked = mark_prose(read_blocks(file), name_of(file), suffix_of(file))
            return ([_Item(line, is_prose) for line, is_prose in lines] for lines in marked)
        return (map(_Item, lines) for lines in read_blocks(file))

    def write(self, answer: Answerer, columns: Sequence[str], as_json: bool) -> None:
        answer([])  # and bad options before waiting for input
        suffix, answered = suffix_of(self.out), self._answered(answer)
        if as_json and suffix in tables.SUFFIXES and suffix not in tables.JSON_SUFFIXES:
            raise InputError(f"{self.out}: --json writes JSON lines; name a .jsonl file, or leave --json out")

        if self.table and not as_json:
            added = ((item.row, found.cells_for(columns)) for item, found in answered)
            output.write_table(self.table, self.out, columns, added)
        elif suffix in tables.SUFFIXES and not as_json:
            rows: output.AnsweredFields = (({"text": item.text}, found.cells_for(columns)) for item, found in answered)
            output.write_new_table(self.out, ["text"], columns, rows)
        else:
            with output.text_output(self.out) as text:
                for _, (cells, record) in answered:
                    print(json.dumps(record, ensure_ascii=False) if as_json else "\t".join(cells), file=text)

    def _answered(self, answer: Answerer) -> Iterator[tuple[_Item, Answer]]:
        is_watched = sys.stdout.isatty() and not self.out
        with tqdm(unit=" lines", delay=3, leave=False, disable=is_watched or None) as progress:
            for block in trimming_heap(self.blocks):
                answers = iter(answer([item.text for item in block if item.is_prose]))
                for item in block:
                    yield item, self.not_prose(item.text) if self.not_prose and not item.is_prose else next(answers)
                sys.stdout.flush()
                progress.update(len(block))


def _blocks_of(arrivals: Iterable[Iterable[_Item]], most_characters: int) -> Iterator[list[_Item]]:
    """No block waits for the next arrival."""
    for items in arrivals:
        block, size = [], 0
        for item in items:
            block.append(item)
            size += max(len(item.row.typed), len(item.text))
            if len(block) == _BLOCK_ROWS or size >= most_characters:
                yield block
                block, size = [], 0
        if block:
            yield block
