"""CSV, TSV and JSON lines: reading a column, and writing the table back with more."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from fairseq_irony.errors import InputError, Report, stop
from fairseq_irony.io.lines import check_length, name_of, read_lines, suffix_of

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
HEADER_WITHIN = 20  # lines; those above it are a title
_is_formula = re.compile(r"(?!-[\d.]+$)\s*(?:[=+-]|@[\w.]+\()").match


def open_table(path: Path | None, column: str, option: str = "--column") -> "Table":
    """`column` holds the text. Messages name `option` as the way to choose another."""
    return table_of(read_lines(path), name_of(path), column, option)


def column_of(path: Path | None, column: str | None, usual: str) -> str | None:
    """The column to read, or None for plain lines. A file is a table by its name, or if a column is asked for."""
    return column or (usual if path and suffix_of(path) in SUFFIXES else None)


def read_texts(path: Path, column: str | None, usual: str, option: str) -> list[str]:
    """A whole file's lines, or one column if it is a table."""
    column = column_of(path, column, usual)
    return [text for _, text in open_table(path, column, option)] if column else list(read_lines(path))


def table_of(lines: Iterator[str], name: str, column: str, option: str, report: Report = stop) -> "Table":
    head = list(islice(lines, HEADER_WITHIN))
    if is_json(head, name):
        return JsonLines(chain(head, lines), name, column, option, report)
    return Delimited(head, lines, name, column, option, report)


def is_json(head: Sequence[str], name: str) -> bool:
    return suffix_of(Path(name)) in (".json", ".jsonl", ".ndjson") or bool(re.match(r'\s*\{\s*["}]', "".join(head)))


def find_delimiter(lines: Sequence[str], name: str) -> str | None:
    """The separator that cuts nine lines in ten into the same number of cells, if one does."""
    filled = [line for line in lines if line.strip()]
    for delimiter in _delimiters(name):
        widths = [len(split_cells(line, delimiter)) for line in filled]
        usual = max(set(widths), key=widths.count, default=0)
        if usual > 1 and widths.count(usual) >= 0.9 * len(widths) - (len(widths) > 3):  # one line may be a title
            return delimiter
    return None


def split_cells(line: str, delimiter: str) -> list[str]:
    """The cells of one line by itself, however it is quoted."""
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that looks like a formula."""
    return f"'{cell}" if _is_formula(cell) else cell


def aligned_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return "\n".join("  ".join(cells).rstrip() for cells in lines)


def _delimiters(name: str) -> str:
    return ",\t;|" if ".csv" in name.lower() else "\t,;|"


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
    def __init__(self, lines: Iterator[str], name: str, column: str, option: str, report: Report) -> None:
        self.lines, self.name, self.column, self.option, self.report = lines, name, column, option, report

    def __iter__(self) -> Iterator[tuple[Any, str]]:
        """Each row, and its text."""
        for number, line in enumerate(self.lines, 1):
            self.where = f"{self.name}, line {number}"
            try:
                if line.strip():
                    yield self._parse(line)
            except InputError as error:
                self.report(error)

    def _parse(self, line: str) -> tuple[Any, str]:
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            raise InputError(f"{self.where}: not a JSON object on one line") from None
        text = self._field(row, self.column, self.option)
        if not isinstance(text, str | None):
            raise InputError(f"{self.where}: field {self.column!r} is not text")
        return row, text or ""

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
    """A column's number, from 1, in place of its name says that the table has no header."""

    def __init__(
        self, head: list[str], rest: Iterator[str], name: str, column: str, option: str, report: Report
    ) -> None:
        self.name, self.option, self.report = name, option, report
        self.headed = not column.isdecimal()
        self.title, self.delimiter, self.header = (self._find_header if self.headed else self._number)(head, column)
        self.index = self.index_of(column, option)
        self.lines = chain(head[len(self.title) + self.headed :], rest)

    def _find_header(self, head: list[str], column: str) -> tuple[list[str], str, list[str]]:
        for number, line in enumerate(head):
            # A header of one column has no separator, and then the first here is taken.
            for delimiter in _delimiters(self.name):
                names = split_cells(line, delimiter)
                if _find(names, column, f"{self.name}, line {number + 1}") is not None:
                    return head[:number], delimiter, names
        first = next((line for line in head if line.strip()), "")
        raise InputError(f"{self.name}: no column {column!r} (it starts {first[:80]!r}); name one with {self.option}")

    def _number(self, head: list[str], column: str) -> tuple[list[str], str, list[str]]:
        delimiter = find_delimiter(head, self.name) or _delimiters(self.name)[0]
        widths = [len(split_cells(line, delimiter)) for line in head if line.strip()]
        return [], delimiter, [str(i + 1) for i in range(max(set(widths), key=widths.count, default=1))]

    def index_of(self, column: str, option: str) -> int:
        if (index := _find(self.header, column, self.name)) is None:
            raise InputError(f"{self.name}: no column {column!r} among {self.header}; name one with {option}")
        return index

    def __iter__(self) -> Iterator[tuple[Any, str]]:
        """Each row, and its text."""
        number, width = len(self.title) + self.headed + 1, len(self.header)
        ahead: deque[str] = deque()  # lines that have been read, from the row's first on
        while True:
            ahead.extend(islice(self.lines, 0 if ahead else 1))
            if not ahead:
                return
            self.where, used = f"{self.name}, line {number}", 1
            try:
                row, used = self._next_row(ahead)
                if any(row[width:]):
                    cause = f"{len(row)} cells in a table of {width} columns; quote cells with {self.delimiter!r}"
                    raise InputError(f"{self.where}: {cause}")
                row = [*row, *[""] * width][:width]
                check_length(row[self.index], self.where)
                yield row, row[self.index]
            except InputError as error:
                self.report(error)
            number += used
            for _ in range(used):
                ahead.popleft()

    def _next_row(self, ahead: deque[str]) -> tuple[list[str], int]:
        """The cells, and how many lines they take."""

        def lines() -> Iterator[str]:
            yield from ahead
            for line in self.lines:
                ahead.append(line)
                yield line

        def unquoted(line: str) -> bool:
            """Many programs write TSV without quoting, and then a text may start with a quote of its own."""
            return self.delimiter == "\t" and line.count("\t") == len(self.header) - 1

        reader = csv.reader((f"{line}\n" for line in lines()), delimiter=self.delimiter, strict=True)
        try:
            row = next(reader)
        except csv.Error as error:
            if not unquoted(ahead[0]):
                raise InputError(
                    f"{self.where}: {error}; a cell that starts with a quote must be quoted whole"
                ) from None
            return ahead[0].split("\t"), 1
        if reader.line_num > 1 and len(self.header) > 1 and unquoted(ahead[0]) and unquoted(ahead[1]):
            return ahead[0].split("\t"), 1
        return row, reader.line_num

    def cell(self, row: list[str], column: str, option: str) -> str:
        """Another column of the last row."""
        return row[self.index_of(column, option)]

    def write_header(self, out: TextIO, columns: Sequence[str]) -> None:
        out.writelines(f"{line}\n" for line in self.title)
        if self.headed:
            self._write(out, [*self.header, *(_unused(name, self.header) for name in columns)])

    def write_row(self, out: TextIO, row: list[str], cells: Sequence[str]) -> None:
        self._write(out, [*row, *map(as_text, cells)])

    def _write(self, out: TextIO, cells: list[str]) -> None:
        csv.writer(out, delimiter=self.delimiter, lineterminator="\n").writerow(cells)


Table = JsonLines | Delimited
