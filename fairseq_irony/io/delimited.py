"""CSV and TSV: reading rows, and writing them back as they were typed, with more cells."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain, islice, tee
from typing import TextIO

from fairseq_irony.errors import InputError, Report
from fairseq_irony.io import records
from fairseq_irony.io.grid import SAMPLE, Grid
from fairseq_irony.io.lines import LONGEST_LINE, LONGEST_ROW, check_length, typed_blocks, without_end
from fairseq_irony.io.notes import warn
from fairseq_irony.io.records import NO_SEPARATOR, OFTEN_UNQUOTED, Misquoted
from fairseq_irony.io.rows import Answered, Row, as_text, unused_names
from fairseq_irony.io.source import Source


def joined(cells: Iterable[str], separator: str) -> str:
    """One row, quoted where it must be, without a line end."""
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


class Delimited(Grid):
    def __init__(self, source: Source, names: Sequence[str], report: Report) -> None:
        """The header, if there is one, is expected to hold one of `names`."""
        super().__init__(source.name, report)
        self.source = source
        lines = chain.from_iterable(typed_blocks(source, report, LONGEST_ROW))
        (self.lines,) = tee(lines, 1)  # a tee can be copied, so a sample takes no line from the table
        self._warned: set[str] = set()
        samples = {separator: self._sample(separator) for separator in records.separators(source.suffix)}
        self.separator = records.find_separator(samples, names)
        self.sample = samples[self.separator]
        self.suffix = ".tsv" if self.separator == "\t" else ".csv"

    def _sample(self, separator: str) -> list[Row]:
        return list(islice(records.read_records(copy(self.lines), separator), SAMPLE))

    def keep_lines_whole(self) -> None:
        """Make it a table of one column."""
        self.separator, self.sample = NO_SEPARATOR, self._sample(NO_SEPARATOR)
        self.suffix = ".csv" if self.source.suffix == ".csv" else ".tsv"

    def select(self, column: str, option: str) -> None:
        super().select(column, option)
        if len(self.header) == 1:
            self.keep_lines_whole()
            super().select(column, option)
        self._is_spaced = len(self.header) > 1 and all(name.startswith(" ") for name in self.header[1:])  # id, text
        if self._is_spaced:
            self.header[:] = [name.lstrip(" ") for name in self.header]

    def _records(self) -> Iterator[Row]:
        return records.read_records(self.lines, self.separator)

    def _fitted(self, row: Row) -> Row:
        self._check_quotes(row)
        self._check_width(row)
        cells = [cell.lstrip(" ") for cell in row.cells] if self._is_spaced else row.cells
        return super()._fitted(row._replace(cells=cells))

    def _check_quotes(self, row: Row) -> None:
        where, lines = self.place(row), without_end(row.typed).split("\n")
        if isinstance(row.cells, Misquoted):
            check_length(max(row.cells, key=len), where)
            if self.separator not in OFTEN_UNQUOTED or len(row.cells) != len(self.header):
                rule = f"must double any quote inside it, and end with one within {LONGEST_LINE:,} characters"
                raise InputError(f"{where}: a cell that starts with a quote {rule}")
        if self._may_be_merged(lines):
            self._warn_once("merged", f"{where}: a quoted cell runs on, so {len(lines)} lines are read as one row")

    def _check_width(self, row: Row) -> None:
        count, width = len(row.cells), len(self.header)
        if count == width or not any(row.cells):
            return
        cause = f"{self.place(row)}: {count} {'cell' if count == 1 else 'cells'} in a table of {width} columns"
        if any(row.cells[width:]) or count <= self.index:
            raise InputError(f"{cause}; quote any cell that holds {self.separator!r} or a line break")
        self._warn_once("ragged", f"{cause}; in such rows, the last cells are taken to be empty")

    def _may_be_merged(self, lines: Sequence[str]) -> bool:
        """Whether one row's lines may be several rows, of which two have a stray quote."""
        if not records.could_be_rows(lines, self.separator, len(self.header)):
            return False
        if self.separator == NO_SEPARATOR:
            return not self.headed
        return self.separator == "\t" or records.are_numbered_alike(lines, self.separator)

    def _warn_once(self, kind: str, message: str) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            warn(message)

    def write(self, out: TextIO, columns: Sequence[str], answered: Answered) -> None:
        out.writelines(row.typed for row in self.title)
        if self.header_row:
            out.write(self._extended(self.header_row, unused_names(columns, self.header)))
        for row, cells in answered:
            out.write(row.before + self._extended(row, list(map(as_text, cells))))
        out.write(self.tail)

    def _extended(self, row: Row, added: list[str]) -> str:
        """The row as it was typed, unless other programs would then find the new cells in the wrong column."""
        separator = self.separator if self.separator != NO_SEPARATOR else records.separators(self.suffix)[0]
        typed = without_end(row.typed)
        end = row.typed[len(typed) :] or "\n"
        if separator == "\t" and typed.split("\t") == row.cells:  # with no quoting, so the new cells get none
            return "\t".join([typed, *added]) + end
        if _standard_cells(typed, separator) == row.cells:
            return typed + joined(["", *added], separator) + end
        return joined([*row.cells, *added], separator) + end


def _standard_cells(typed: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([typed], delimiter=separator, strict=True))
    except csv.Error:
        return []
