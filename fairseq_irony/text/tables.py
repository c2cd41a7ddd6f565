"""CSV, TSV and JSON lines: reading one column, and writing the table back with another."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from fairseq_irony.errors import InputError
from fairseq_irony.text.lines import check_length, name_of, read_lines

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
_HEADER_WITHIN = 20  # lines; those above it are a title
_is_formula = re.compile(r"(?!-[\d.]+$)\s*(?:[=+-]|@[\w.]+\()").match


def open_table(path: Path | None, column: str, option: str = "--column") -> "JsonLines | Delimited":
    """`column` holds the text. Messages name `option` as the way to choose another."""
    lines = read_lines(path)
    head = list(islice(lines, _HEADER_WITHIN))
    if "".join(head).lstrip().startswith("{"):
        return JsonLines(chain(head, lines), name_of(path), column, option)
    return Delimited(head, lines, name_of(path), column, option)


def _find(names: Sequence[str], column: str, where: str) -> int | None:
    """The column of exactly this name, or else the one that differs only in case and outer spaces."""
    found = [i for i, name in enumerate(names) if name == column]
    found = found or [i for i, name in enumerate(names) if name.strip().casefold() == column.strip().casefold()]
    if len(found) > 1:
        raise InputError(f"{where}: more than one column is named {column!r}")
    return found[0] if found else None


def _unused(name: str, taken: Sequence[str]) -> str:
    return next(new for new in [name, *(f"{name}_{i}" for i in range(2, len(taken) + 2))] if new not in taken)


class JsonLines:
    def __init__(self, lines: Iterator[str], name: str, column: str, option: str) -> None:
        self.lines, self.name, self.column, self.option = lines, name, column, option

    def __iter__(self) -> Iterator[tuple[Any, str]]:
        """Each row, and its text."""
        for number, line in enumerate(self.lines, 1):
            self.where = where = f"{self.name}, line {number}"
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                raise InputError(f"{where}: not a JSON object on one line") from None
            text = self._field(row, self.column, self.option)
            if not isinstance(text, str | None):
                raise InputError(f"{where}: field {self.column!r} is not text")
            yield row, text or ""

    def cell(self, row: dict[str, Any], column: str, option: str) -> str:
        """Another field of the last row, as a table would hold it."""
        value = self._field(row, column, option)
        if isinstance(value, list | dict):
            raise InputError(f"{self.where}: field {column!r} is not a single value")
        return "" if value is None else value if isinstance(value, str) else json.dumps(value)

    def _field(self, row: Any, column: str, option: str) -> Any:
        index = _find(list(row), column, self.where) if isinstance(row, dict) else None
        if index is None:
            raise InputError(f"{self.where}: no field {column!r}; name one with {option}")
        return list(row.values())[index]

    def write_header(self, out: TextIO, columns: Sequence[str]) -> None:
        self.added = columns

    def write_row(self, out: TextIO, row: dict[str, Any], cells: Sequence[str]) -> None:
        added = {_unused(name, list(row)): cell for name, cell in zip(self.added, cells, strict=True)}
        print(json.dumps(row | added, ensure_ascii=False), file=out)


class Delimited:
    def __init__(self, head: list[str], rest: Iterator[str], name: str, column: str, option: str) -> None:
        self.name, self.option = name, option
        self.title, self.delimiter, self.header, self.index = self._find_header(head, column)
        self.lines = chain(head[len(self.title) + 1 :], rest)

    def _find_header(self, head: list[str], column: str) -> tuple[list[str], str, list[str], int]:
        for number, line in enumerate(head):
            # A header of one column has no separator, and then the first here is taken.
            for delimiter in "\t,;|" if self.name.lower().endswith(".tsv") else ",\t;|":
                names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                if (index := _find(names, column, f"{self.name}, line {number + 1}")) is not None:
                    return head[:number], delimiter, names, index
        first = next((line for line in head if line.strip()), "")
        raise InputError(f"{self.name}: no column {column!r} (it starts {first[:80]!r}); name one with {self.option}")

    def __iter__(self) -> Iterator[tuple[Any, str]]:
        """Each row, and its text."""
        reader = csv.reader((f"{line}\n" for line in self.lines), delimiter=self.delimiter, strict=True)
        width = len(self.header)
        while True:
            self.where = where = f"{self.name}, line {len(self.title) + reader.line_num + 2}"
            try:
                row = next(reader, None)
            except csv.Error as error:
                raise InputError(f"{where}: {error}; a cell that starts with a quote must be quoted whole") from None
            if row is None:
                return
            if any(row[width:]):
                raise InputError(
                    f"{where}: {len(row)} cells under {width} headings; quote cells with {self.delimiter!r}"
                )
            row = [*row, *[""] * width][:width]
            check_length(row[self.index], where)
            yield row, row[self.index]

    def cell(self, row: list[str], column: str, option: str) -> str:
        """Another column of the last row."""
        if (index := _find(self.header, column, self.name)) is None:
            raise InputError(f"{self.name}: no column {column!r} among {self.header}; name one with {option}")
        return row[index]

    def write_header(self, out: TextIO, columns: Sequence[str]) -> None:
        out.writelines(f"{line}\n" for line in self.title)
        self._write(out, [*self.header, *(_unused(name, self.header) for name in columns)])

    def write_row(self, out: TextIO, row: list[str], cells: Sequence[str]) -> None:
        # A spreadsheet would run a new cell that looks like a formula.
        self._write(out, [*row, *(f"'{cell}" if _is_formula(cell) else cell for cell in cells)])

    def _write(self, out: TextIO, cells: list[str]) -> None:
        csv.writer(out, delimiter=self.delimiter, lineterminator="\n").writerow(cells)
