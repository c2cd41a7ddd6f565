"""Reading a dump of posts in whichever shape it has: lines, a table with or without a header, or a platform's JSON."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from fairseq_irony.errors import InputError, Report
from fairseq_irony.io import tables
from fairseq_irony.io.delimited import Delimited
from fairseq_irony.io.dump_columns import choose_text
from fairseq_irony.io.dump_labels import choose_labels, is_ironic
from fairseq_irony.io.grid import Grid
from fairseq_irony.io.json_table import MISSING, as_cell, find_field
from fairseq_irony.io.lines import check_length, without_end
from fairseq_irony.io.notes import note
from fairseq_irony.io.posts import TEXT_NAMES, Post, find_posts, plain_text
from fairseq_irony.io.rows import Row
from fairseq_irony.io.source import suffix_of

_PATIENCE = 100  # JSON objects with no text, at a file's start, after which it is refused


class Tweet(NamedTuple):
    text: str
    ironic: bool | None  # if the file says
    where: str


class _Entry(NamedTuple):
    text: str
    label: str  # as it is typed, or ""
    where: str


class Dump:
    def __init__(
        self, path: Path, column: str | None, label_column: str | None, report: Report, labelled: bool = True
    ) -> None:
        """A column that is not named is chosen, and for labels only if `labelled`."""
        self.path, self.column, self.label_column, self.report = path, column, label_column, report
        self._is_label_named, self._labelled = bool(label_column), labelled
        self._judged: set[str] = set()  # the JSON fields that have been considered for labels
        self.table = tables.table_of(path, [column] if column else TEXT_NAMES, report)

    def __iter__(self) -> Iterator[Tweet]:
        """The rows that have a text."""
        by_name = {".ironic": True, ".literal": False}.get(suffix_of(self.path))
        entries = self._cells(self.table) if isinstance(self.table, Grid) else self._posts()
        for text, label, where in entries:
            try:
                check_length(text, where)
                if text.strip():
                    yield Tweet(text, is_ironic(label, where) if label.strip() else by_name, where)
            except InputError as error:
                self.report(error)

    def _cells(self, grid: Grid) -> Iterator[_Entry]:
        column = self.column or choose_text(grid)
        if not column and self.label_column:
            raise InputError(f"{self.path}: read as plain lines, so it has no --label-column; name the text's --column")
        if not column and isinstance(grid, Delimited):
            if suffix_of(self.path) not in tables.SUFFIXES:
                for number, line in enumerate(grid.lines, 1):
                    yield _Entry(without_end(line), "", f"{self.path}, line {number}")
                return
            grid.keep_lines_whole()
        grid.select(column or "1", "--column")
        note(f"{self.path}: " + (f"text in column {column}" if column else "each line is one text; or give --column"))
        if self.label_column:
            grid.index_of(self.label_column, "--label-column")
        elif self._labelled:
            self.label_column = choose_labels(_other_columns(grid), grid.name, flags_count=True)
        for row, text in grid:
            label = grid.cell(row, self.label_column, "--label-column") if self.label_column else ""
            yield _Entry(plain_text(text, grid.column), label, grid.where)

    def _posts(self) -> Iterator[_Entry]:
        """Until one post has been read, a fault may be the whole file's, so it is held back."""
        faults: list[InputError] = []
        has_posts = False
        for found in self._posts_or_faults():
            if isinstance(found, InputError):
                faults.append(found)
            else:
                has_posts = True
            while has_posts and faults:
                self.report(faults.pop(0))
            if len(faults) == _PATIENCE:
                break
            if isinstance(found, _Entry):
                yield found
        if faults:
            raise faults[0]

    def _posts_or_faults(self) -> Iterator[_Entry | InputError]:
        for row in self.table.rows():
            where = self.table.place(row)
            for post, field in find_posts(row.cells, self.column, where):
                try:
                    yield _Entry(self._text(post, field, where), self._label(row._replace(cells=post), field), where)
                except InputError as error:
                    yield error

    def _text(self, post: Post, field: str | None, where: str) -> str:
        if not field:
            wanted = f"a text named {self.column!r}" if self.column else "a usual one for text"
            raise InputError(f"{where}: none of the fields {str(list(post))[:200]} is {wanted}; name it with --column")
        text = plain_text(as_cell(find_field(post, field, where)) or "", field)
        return f"RT {text}" if text and isinstance(post.get("reblog"), dict) else text  # Mastodon's retweet

    def _label(self, row: Row, text_field: str | None) -> str:
        if self._labelled and not self.label_column and (new := row.cells.keys() - self._judged - {text_field}):
            filled = {name: row.cells[name] for name in sorted(new) if row.cells[name] not in (None, "")}
            self._judged |= filled.keys()
            self.label_column = choose_labels(_single_values(filled), self.table.name, flags_count=False)
        if not self.label_column:
            return ""
        if not self._is_label_named and find_field(row.cells, self.label_column, self.table.place(row)) is MISSING:
            return ""
        return self.table.cell(row, self.label_column, "--label-column")


def _other_columns(grid: Grid) -> dict[str, list[str]]:
    """The first cells of each column but the text's."""
    rows = [grid.header, *(row.cells[: len(grid.header)] for row in grid.sample[grid.first :])]
    columns = enumerate(zip_longest(*rows, fillvalue=""))
    return {name.strip(): cells for index, (name, *cells) in columns if index != grid.index and name.strip()}


def _single_values(post: Post) -> dict[str, list[str]]:
    """Its own, and those of the objects directly inside it, as columns of one cell."""
    inner = {f"{a}.{b}": item for a, value in post.items() if isinstance(value, dict) for b, item in value.items()}
    return {name: [as_cell(value) or ""] for name, value in (post | inner).items() if isinstance(value, str | bool)}
