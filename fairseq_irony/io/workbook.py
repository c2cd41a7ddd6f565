"""Excel workbooks: reading a sheet as a table, and writing cells that stay text."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import openpyxl
import regex
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from fairseq_irony.errors import InputError, Report
from fairseq_irony.io.grid import SAMPLE, Grid, filled_width, find_header
from fairseq_irony.io.notes import warn
from fairseq_irony.io.rows import Answered, Cell, Row, Unquoted, unused_names
from fairseq_irony.io.source import open_input

LARGEST = 50_000_000  # bytes, unzipped: a workbook is held in memory
MOST_CELLS = 10_000_000  # in the sheet that is read, with the empty ones that its file leaves out
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_576, 16_384, 32_767  # Excel's own limits
_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_is_exact_number = regex.compile(r"-?(?:\d\.?){1,15}").fullmatch  # a spreadsheet rounds any with more digits


class Workbook(Grid):
    """The first visible sheet whose header holds one of `names`, starting with the one that was open."""

    unit, suffix = "row", ".xlsx"

    def __init__(self, path: Path, names: Sequence[str], report: Report) -> None:
        super().__init__(str(path), report)
        with open_input(path) as file, self._reading():
            self._content = BytesIO(file.read(LARGEST + 1))
            if self._content.getbuffer().nbytes > LARGEST or _unzipped_size(self._content) > LARGEST:
                raise InputError(f"{path}: over the limit of {LARGEST // 10**6} MB unzipped; save the sheet as CSV")
            self._values = openpyxl.load_workbook(self._content, read_only=True, data_only=True)
            self._formulas = openpyxl.load_workbook(self._content, read_only=True)
            self.sheet_name = self._choose_sheet(names)
            self._rows = list(self._read(self.sheet_name))
        self.sample = self._rows[:SAMPLE]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about styles and extensions, which hold no text
                yield
        except InputError:
            raise
        except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
            raise InputError(f"{self.name}: not an .xlsx workbook, or damaged, or locked with a password") from error

    def _choose_sheet(self, names: Sequence[str]) -> str:
        titles: list[str] = [sheet.title for sheet in self._values.worksheets if sheet.sheet_state == "visible"]
        titles.sort(key=lambda title: self._values[title] is not self._values.active)
        fit = [title for title in titles if find_header(list(islice(self._read(title), SAMPLE)), names) is not None]
        chosen, *others = fit or titles
        if others:
            warn(f"{self.name}: only the sheet {chosen!r} is read, and not {', '.join(map(repr, others))}")
        return chosen

    def _read(self, title: str) -> Iterator[Row]:
        sheets = self._values[title], self._formulas[title]
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs store a wrong size, which would cut the table short
        total = 0
        for number, (values, formulas) in enumerate(zip(*(sheet.rows for sheet in sheets), strict=True), 1):
            if (total := total + max(len(values), 1)) > MOST_CELLS:
                raise InputError(f"{self.name}: over the limit of {MOST_CELLS:,} cells; save the sheet as CSV")
            cells = list(map(_as_cell, values, formulas))
            yield Row(cells[: filled_width(cells)], number)

    def _width(self) -> int:
        return max((len(row.cells) for row in self._rows), default=1)

    def select(self, column: str, option: str) -> None:
        super().select(column, option)
        self.header = [*self.header, *[""] * (self._width() - len(self.header))]  # cells may stand under no name

    def _records(self) -> Iterator[Row]:
        last = max((row.number for row in self._rows if row.cells), default=0)  # formatted rows may follow it
        return iter(self._rows[:last])

    def write(self, out: IO[bytes], columns: Sequence[str], answered: Answered) -> None:
        """The whole workbook, with its other sheets, formulas and formats."""
        with self._reading():
            book = openpyxl.load_workbook(self._content, rich_text=True)
        sheet = book[self.sheet_name]
        last = max([len(self.header), *(merged.max_col for merged in sheet.merged_cells.ranges)])

        def extend(row: Row, cells: Sequence[Cell]) -> None:
            for column, cell in enumerate(cells, last + 1):
                _fill(sheet.cell(row.number, column), cell, self.place(row))

        if self.header_row:
            extend(self.header_row, unused_names(columns, self.header))
        for row, cells in answered:
            extend(row, cells)
        book.save(out)


def write_workbook(out: IO[bytes], name: str, rows: Iterable[Sequence[Cell]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    try:
        for number, cells in enumerate(rows, 1):
            if number > _MOST_ROWS or len(cells) > _MOST_COLUMNS:
                raise InputError(f"{name}: a sheet holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} cells; write a .csv")
            sheet.append([_fill(WriteOnlyCell(sheet), cell, f"{name}, row {number}") for cell in cells])
    except BaseException:
        sheet.close()  # or its half-written XML raises another error as Python exits
        raise
    book.save(out)


def _unzipped_size(content: IO[bytes]) -> int:
    return sum(part.file_size for part in ZipFile(content).infolist())


def _as_cell(calculated: Any, typed: Any) -> str:
    """A formula that a program wrote has no value until a spreadsheet has saved it, and is read as it is typed."""
    value = typed.value if calculated.value is None and calculated.data_type == "n" else calculated.value
    if isinstance(value, int | float):
        return Unquoted(str(value).lower())  # True is true in JSON
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(unescape(str(value)))


def _fill(target: Any, cell: Cell, where: str) -> Any:
    """Text stays text, however much it looks like a formula or a number."""
    if isinstance(cell, Unquoted) and _is_exact_number(cell):
        target.value = float(cell) if "." in cell else int(cell)
    elif cell:
        escaped = _NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", str(cell))
        if len(escaped) > _LONGEST_CELL:  # openpyxl would cut it
            raise InputError(f"{where}: a workbook's cell holds {_LONGEST_CELL:,} characters at most; write a .csv")
        target.value, target.data_type = escaped, "s"
    return target
