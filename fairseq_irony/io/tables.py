"""Opening a table of any kind."""

from collections.abc import Sequence
from pathlib import Path

from fairseq_irony.errors import Report, stop
from fairseq_irony.io.delimited import Delimited
from fairseq_irony.io.json_table import JsonTable
from fairseq_irony.io.json_values import starts_like_json
from fairseq_irony.io.lines import read_lines
from fairseq_irony.io.rows import Table
from fairseq_irony.io.source import Source, suffix_of

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES, ".xlsx")


def table_of(path: Path | None, names: Sequence[str], report: Report = stop) -> Table:
    """With no column selected yet. Its header, if it has one, is expected to hold one of `names`."""
    if path and suffix_of(path) == ".xlsx":
        from fairseq_irony.io.workbook import Workbook  # openpyxl takes a while to import

        return Workbook(path, names, report)
    source = Source(path)
    if source.suffix in JSON_SUFFIXES or starts_like_json(source.peek()):
        return JsonTable(source, report)
    return Delimited(source, names, report)


def open_table(path: Path | None, column: str, option: str = "--column") -> Table:
    """`column` holds the text. Messages name `option` as the way to choose another."""
    table = table_of(path, [] if column.isdecimal() else [column])
    table.select(column, option)
    return table


def column_of(path: Path | None, column: str | None, usual: str) -> str | None:
    """The column to read, or None for plain lines. A file is a table by its name, or if a column is asked for."""
    return column or (usual if suffix_of(path) in SUFFIXES else None)


def read_texts(path: Path, column: str | None, usual: str, option: str) -> list[str]:
    """A whole file's lines, or one column if it is a table."""
    column = column_of(path, column, usual)
    return [text for _, text in open_table(path, column, option)] if column else list(read_lines(path))
