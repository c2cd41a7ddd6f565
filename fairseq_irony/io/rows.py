"""What every kind of table shares: rows, cells, and the names of columns."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

from fairseq_irony.errors import InputError, Report
from fairseq_irony.io.lines import check_length

_is_formula = re.compile(r"(?!-[\d.]+$)\s*(?:[=+-]|@[\w.]+\()").match


class Unquoted(str):
    """A cell that is no text, as JSON spells it: a number, true, false, a list or an object."""

    __slots__ = ()


class Row(NamedTuple):
    cells: Any  # a list of strings, or a JSON object
    number: int  # of its first line
    typed: str = ""  # the row as it stands in the file
    before: str = ""  # what stands between it and the last row


Cell = str | None
Answered = Iterable[tuple[Row, Sequence[Cell]]]  # each row, and the cells to add to it


class Table(ABC):
    """After `select` has named the column of text, it yields each row and its text, once."""

    unit = "line"  # what a row's number counts
    suffix: str  # of a file of this kind

    def __init__(self, name: str, report: Report) -> None:
        self.name, self.report = name, report
        self.header: list[str] = []
        self.where = name  # the place of the last row
        self.tail = ""  # what stands after the last row

    def select(self, column: str, option: str) -> None:
        """Messages name `option` as the way to choose another column."""
        self.column, self.option = column, option

    @abstractmethod
    def rows(self) -> Iterator[Row]: ...

    @abstractmethod
    def cell(self, row: Row, column: str, option: str) -> str: ...

    @abstractmethod
    def fields(self, row: Row) -> dict[str, Cell]:
        """Every cell by its name, for a table of another kind."""

    def text(self, row: Row) -> str:
        return self.cell(row, self.column, self.option)

    def place(self, row: Row) -> str:
        return f"{self.name}, {self.unit} {row.number}"

    def __iter__(self) -> Iterator[tuple[Row, str]]:
        for row in self.rows():
            self.where = self.place(row)
            try:
                text = self.text(row)
                check_length(text, self.where)
            except InputError as error:
                self.report(error)
            else:
                yield row, text


def as_text(cell: Cell) -> str:
    """A spreadsheet would run a cell that looks like a formula."""
    if cell is None:
        return ""
    return f"'{cell}" if _is_formula(cell) and not isinstance(cell, Unquoted) else cell


def name_key(name: str) -> str:
    """People vary a name's case and outer spaces, and joining two files leaves a byte-order mark in the middle."""
    return name.strip().strip('\ufeff"').casefold()


def find_name(names: Sequence[str], column: str, where: str) -> int | None:
    """The column of exactly this name, or else the one with the same `name_key`."""
    found = [i for i, name in enumerate(names) if name == column]
    found = found or [i for i, name in enumerate(names) if name_key(name) == name_key(column)]
    if len(found) > 1:
        raise InputError(f"{where}: more than one column is named {column!r}")
    return found[0] if found else None


def unused_names(wanted: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A name that is taken gets the first free number: rewrite_2, rewrite_3, and so on."""
    names, used = [], set(map(name_key, taken))
    for name in wanted:
        stem = re.sub(r"_\d+$", "", name)
        choices = chain([name], (f"{stem}_{number}" for number in count(2)))
        names.append(next(choice for choice in choices if name_key(choice) not in used))
        used.add(name_key(names[-1]))
    return names
