"""A table of rows and columns, in text or in a workbook: finding its header, and fitting rows under it."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from statistics import mode

from fairseq_irony.errors import InputError
from fairseq_irony.io.rows import Cell, Row, Table, find_name, name_key, unused_names

SAMPLE = 40  # rows that show how a table is laid out
is_number = re.compile(r"\s*[+-]?\d+([.,]\d+)?\s*").fullmatch
_is_remark = re.compile(r'"?(# \w|sep=)').match  # the second names the separator to Excel


def filled_width(cells: Sequence[str]) -> int:
    """Without the empty cells at the end, with which a spreadsheet pads a title."""
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1].strip()), 0)


def _name_keys(cells: Sequence[str]) -> list[str]:
    return [name_key(name) for name in cells[: filled_width(cells)]]


def usual_width(rows: Iterable[Row]) -> int:
    """The commonest number of cells. Of two as common the later, since a title comes first."""
    widths = [len(row.cells) for row in rows if filled_width(row.cells)]
    return mode(reversed(widths)) if widths else 1


def first_naming(rows: Sequence[Row], names: Iterable[str]) -> int | None:
    keys = set(map(name_key, names))
    return next((i for i, row in enumerate(rows) if not keys.isdisjoint(map(name_key, row.cells))), None)


def find_header(rows: Sequence[Row], names: Iterable[str]) -> int | None:
    """The first row that holds one of the names, provided that all above it is a title."""
    at = first_naming(rows, names)
    return at if at is not None and is_under_title(rows, at) else None


def is_under_title(rows: Sequence[Row], at: int) -> bool:
    """A title is a remark, narrower than the table, or set off by an empty row. Any other row is the table's own."""
    widths = [filled_width(row.cells) for row in rows]
    widest = max((filled_width(row.cells) for row in rows[:at] if not _is_remark(row.typed)), default=0)
    if widest > 1 and any(map(is_number, rows[at].cells)):
        return False
    is_set_off = at > 0 and not widths[at - 1] and any(widths[at + 1 : at + 2])
    return widest < widths[at] or is_set_off


class Grid(Table):
    """A column's number, from 1, in place of its name says that the table has no header."""

    sample: list[Row]  # the first records

    @abstractmethod
    def _records(self) -> Iterator[Row]:
        """Everything in the file, from the title on."""

    def _fitted(self, row: Row) -> Row:
        """With a cell for each column."""
        width = len(self.header)
        return row._replace(cells=[*row.cells[:width], *[""] * (width - len(row.cells))])

    def select(self, column: str, option: str) -> None:
        super().select(column, option)
        self.headed = not column.isdecimal()
        if self.headed:
            start = self._find_header()
            self.header = self.sample[start].cells
        else:
            self.header = [str(number + 1) for number in range(self._width())]
            index = self.index_of(column, option)
            start = next((i for i, row in enumerate(self.sample) if len(row.cells) > index), 0)  # a title is narrower
        self.title = self.sample[:start]
        self.header_row = self.sample[start] if self.headed else None
        self.first = start + 1 if self.headed else start  # the index of the first record that is data
        self.index = self.index_of(column, option)

    def _width(self) -> int:
        return usual_width(self.sample)

    def _find_header(self) -> int:
        if (at := find_header(self.sample, [self.column])) is not None:
            return at
        first = next((row for row in self.sample if filled_width(row.cells)), None)
        if not first:
            raise InputError(f"{self.name}: no column {self.column!r}: it is empty")
        cause = f"no column {self.column!r} among {str(first.cells)[:200]}; name one with {self.option}"
        if (at := first_naming(self.sample, [self.column])) is not None:
            cause += f", or if {self.unit} {self.sample[at].number} is the header, delete what is above it"
        raise InputError(f"{self.place(first)}: {cause}")

    def index_of(self, column: str, option: str) -> int:
        if (index := find_name(self.header, column, self.name)) is None:
            raise InputError(f"{self.name}: no column {column!r} among {self.header}; name one with {option}")
        return index

    def rows(self) -> Iterator[Row]:
        between: list[str] = []
        for row in islice(self._records(), self.first, None):
            try:
                if self._is_data(row):
                    yield self._fitted(row)._replace(before="".join(between))
                    between.clear()
                else:
                    between.append(row.typed)
            except InputError as error:
                self.report(error)
        self.tail = "".join(between)

    def _is_data(self, row: Row) -> bool:
        """An empty line is not, nor the header again where two exports were joined. In one column, both are texts."""
        if len(self.header) == 1:
            return True
        if len(row.cells) < 2 and not filled_width(row.cells):
            return False
        if not self.headed or name_key(self.column) not in map(name_key, row.cells):
            return True
        names, own = _name_keys(row.cells), _name_keys(self.header)
        if names != own and len(own) > 1 and set(own) <= set(names):
            raise InputError(f"{self.place(row)}: a second header, with other columns; make it a file of its own")
        return names != own

    def text(self, row: Row) -> str:
        return str(row.cells[self.index])

    def cell(self, row: Row, column: str, option: str) -> str:
        return str(row.cells[self.index_of(column, option)])

    @cached_property
    def names(self) -> list[str]:
        """The header, with no name twice."""
        return unused_names(self.header)

    def fields(self, row: Row) -> dict[str, Cell]:
        return dict(zip(self.names, row.cells, strict=True))
