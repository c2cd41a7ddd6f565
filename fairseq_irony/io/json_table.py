"""JSON as a table: each object is a row, and comes back as it was typed, with more fields."""

from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from fairseq_irony.errors import InputError, Report
from fairseq_irony.io.json_values import Objects, dumps
from fairseq_irony.io.lines import SURROGATE
from fairseq_irony.io.rows import Answered, Cell, Row, Table, Unquoted, find_name, unused_names
from fairseq_irony.io.source import Source

MISSING: Any = object()


def find_field(value: Any, column: str, where: str) -> Any:
    """The field of this name, or else the one that `a.b` or `a.0.b` leads to, or else MISSING."""
    if isinstance(value, list):
        value = {str(index): item for index, item in enumerate(value)}
    if not isinstance(value, dict):
        return MISSING
    if column in value:
        return value[column]
    if (index := find_name(list(value), column, where)) is not None:
        return list(value.values())[index]
    outer, dot, inner = column.partition(".")
    return find_field(find_field(value, outer, where), inner, where) if dot else MISSING


def as_cell(value: Any) -> Cell:
    """Half of an emoji, which a JSON escape can spell, is no character that a model or a file can take."""
    if value is None or isinstance(value, Unquoted):
        return value
    return _whole(value) if isinstance(value, str) else Unquoted(_whole(dumps(value)))


def _whole(text: str) -> str:
    return SURROGATE.sub("\ufffd", text)


class JsonTable(Table):
    def __init__(self, source: Source, report: Report) -> None:
        super().__init__(source.name, report)
        self.is_array = source.peek().startswith(("[", "window"))  # an X archive assigns one to window.YTD
        self.suffix = ".json" if self.is_array or source.suffix == ".json" else ".jsonl"
        self._objects = Objects(source, report)

    def rows(self) -> Iterator[Row]:
        yield from self._objects
        self.tail = self._objects.tail

    def _value(self, row: Row, column: str, option: str) -> Any:
        value = find_field(row.cells, column, self.place(row))
        if value is MISSING:
            fields = str(list(row.cells))[:200]
            raise InputError(f"{self.place(row)}: no field {column!r} among {fields}; name one with {option}")
        return value

    def text(self, row: Row) -> str:
        value = self._value(row, self.column, self.option)
        if value is not None and type(value) is not str:
            hint = f"; name one inside it, as in {self.option} {self.column}.NAME" if isinstance(value, dict) else ""
            raise InputError(f"{self.place(row)}: field {self.column!r} is not text{hint}")
        return as_cell(value) or ""

    def cell(self, row: Row, column: str, option: str) -> str:
        value = self._value(row, column, option)
        if isinstance(value, list | dict):
            raise InputError(f"{self.place(row)}: field {column!r} is not a single value")
        return str(as_cell(value) or "")

    def fields(self, row: Row) -> dict[str, Cell]:
        try:
            return {_whole(name): as_cell(value) for name, value in row.cells.items()}
        except RecursionError:
            raise InputError(f"{self.place(row)}: the JSON object is nested too deeply") from None

    def write(self, out: TextIO, columns: Sequence[str], answered: Answered) -> None:
        names = list(columns)
        for row, cells in answered:
            names = unused_names(names, row.cells)  # a name that one row has taken stays taken for those after it
            extended = _extended(row.typed, dict(zip(names, cells, strict=True)))
            out.write(row.before + extended if self.is_array else f"{extended}\n")
        if self.is_array:
            out.write(self.tail)


def _extended(typed: str, added: dict[str, Cell]) -> str:
    """The object with more fields at its end, indented as its first is."""
    inside = typed[1:-1]
    indent = inside[: len(inside) - len(inside.lstrip())] or " "
    fields = "".join(f",{indent}{dumps(name)}: {dumps(cell)}" for name, cell in added.items())
    return "{" + inside.rstrip() + fields + inside[len(inside.rstrip()) :] + "}"
