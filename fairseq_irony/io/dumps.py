"""Reading a dump of tweets in whichever shape it has: lines, a table with or without a header, or JSON lines."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from fairseq_irony.errors import InputError, Report
from fairseq_irony.io import tables
from fairseq_irony.io.labelled import label_key
from fairseq_irony.io.lines import read_lines, suffix_of

_TEXT_NAMES = ("full_text", "text", "tweet", "tweet text", "tweet_text", "content", "body", "sentence", "comment")
_IRONY_NAMES = ("ironic", "sarcastic", "is_ironic", "is_sarcastic", "irony", "sarcasm")
_SAYS_IRONIC = re.compile(r"iron(y|ic)|sarcas(m|tic)")
_SAYS_LITERAL = re.compile(r"literal|(not?|non)[ _-]?(iron(y|ic)|sarcas(m|tic))")
_YES, _NO = re.compile(r"1|true|yes"), re.compile(r"0|false|no|regular")


class Tweet(NamedTuple):
    text: str
    ironic: bool | None  # if the file says
    where: str


class Dump:
    def __init__(self, path: Path, column: str | None, label_column: str | None, report: Report) -> None:
        self.path, self.report = path, report
        self.lines = read_lines(path, report)
        head = list(islice(self.lines, tables.HEADER_WITHIN))
        self.lines = chain(head, self.lines)
        column = column or _text_column(head, path)
        self.table = tables.table_of(self.lines, str(path), column, "--column", report) if column else None
        if label_column and not self.table:
            raise InputError(f"{path}: read as plain lines, so it has no --label-column; name the text's --column")
        self.label_column = label_column or (_label_column(head, self.table) if self.table else None)
        if self.label_column and isinstance(self.table, tables.Delimited):
            self.table.index_of(self.label_column, "--label-column")
        self.description = f"{path}: " + (f"text in column {column}" if column else "a text on each line")
        self.description += f", labels in column {self.label_column}" if self.label_column else ""

    def __iter__(self) -> Iterator[Tweet]:
        """The rows that have a text."""
        if not self.table:
            ironic = {".ironic": True, ".literal": False}.get(suffix_of(self.path))
            for number, line in enumerate(self.lines, 1):
                if line.strip():
                    yield Tweet(line, ironic, f"{self.path}, line {number}")
            return
        for row, text in self.table:
            try:
                if text.strip():
                    label = self.table.cell(row, self.label_column, "--label-column") if self.label_column else ""
                    yield Tweet(text, _is_ironic(label, self.table.where), self.table.where)
            except InputError as error:
                self.report(error)


def _is_ironic(label: str, where: str) -> bool | None:
    """None for an empty cell, which leaves the line to the classifier."""
    word = label_key(label)
    for answer, patterns in (True, (_YES, _SAYS_IRONIC)), (False, (_NO, _SAYS_LITERAL)):
        if any(pattern.fullmatch(word) for pattern in patterns):
            return answer
    if word:
        raise InputError(f"{where}: unknown label {label!r}; use ironic and literal, or 1 and 0")
    return None


def _fields(head: list[str]) -> list[str]:
    """The names in the first JSON object that can be read."""
    for line in head:
        with suppress(ValueError, TypeError, RecursionError):
            return [name.lower() for name in dict(json.loads(line))]
    return []


def _text_column(head: list[str], path: Path) -> str | None:
    """A column with a usual name for tweets, or else the one with most words. None if the file is no table."""
    if tables.is_json(head, str(path)) and any(map(str.strip, head)):
        if not _fields(head):
            raise InputError(f"{path}: not JSON lines, which hold an object on each line")
        if name := next((name for name in _TEXT_NAMES if name in _fields(head)), None):
            return name
        raise InputError(f"{path}: none of the fields {_fields(head)} is a usual one for text; name it with --column")
    delimiter = tables.find_delimiter(head, str(path))
    is_table = suffix_of(path) in tables.SUFFIXES
    for separator in ",\t;|" if is_table else "\t" * (delimiter == "\t"):
        for line in head:
            cells = [cell.strip().lower() for cell in tables.split_cells(line, separator)]
            if (name := next((name for name in _TEXT_NAMES if name in cells), None)) and max(map(len, cells)) < 40:
                return name
    if not delimiter or not (is_table or delimiter == "\t"):
        return None
    columns = zip_longest(*(tables.split_cells(line, delimiter) for line in head), fillvalue="")
    words = [len(re.findall(r"[^\W\d]+(?: |$)", " ".join(column))) for column in columns]
    return str(words.index(max(words)) + 1)


def _label_column(head: list[str], table: tables.Table) -> str | None:
    """Only a column whose name or values say that it is about irony: 0 and 1 may as well be sentiment."""
    names = [name.strip().lower() for name in table.header] if isinstance(table, tables.Delimited) else _fields(head)
    if named := next((name for name in _IRONY_NAMES if name in names), None):
        return named
    says = re.compile(
        rf'(^|[,;:|\t]) *"?({_SAYS_IRONIC.pattern}|{_SAYS_LITERAL.pattern})"? *($|[,;|\t}}])', re.IGNORECASE
    )
    return "label" if "label" in names and any(map(says.search, head)) else None
