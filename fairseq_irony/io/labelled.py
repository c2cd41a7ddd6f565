"""Labelled tables: a text and its class or score in each row."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from fairseq_irony.errors import InputError
from fairseq_irony.io.lines import read_lines
from fairseq_irony.io.rows import Row, Table, find_name
from fairseq_irony.io.tables import open_table

MOST_CLASSES = 200
_is_negative = re.compile(r"not?(\b|_)|non").match
_is_irony = re.compile(r"iron|sarcas").match


class Example(NamedTuple):
    text: str
    label: str  # as typed
    where: str  # file and line
    sentences: str = ""  # their labels, as JSON


def read_examples(path: Path, text_column: str, label_column: str, sentence_column: str | None = None) -> list[Example]:
    """A table or a row may lack `sentence_column`."""
    table = open_table(path, text_column, "--text-column")
    examples = []
    for row, text in table:
        label = table.cell(row, label_column, "--label-column").strip()
        if text.strip() and label:
            examples.append(Example(text, label, table.where, _optional_cell(table, row, sentence_column)))
        elif text.strip() or label:
            raise InputError(f"{table.where}: the {text_column if label else label_column!r} cell is empty")
    if not examples:
        raise InputError(f"{path}: no rows")
    return examples


def _optional_cell(table: Table, row: Row, column: str | None) -> str:
    if not column:
        return ""
    fields = table.fields(row)
    index = find_name(list(fields), column, table.where)
    return "" if index is None else (list(fields.values())[index] or "").strip()


def read_class(path: Path, label: str) -> list[Example]:
    """A file of plain lines that all have one label."""
    lines = enumerate(read_lines(path), 1)
    if examples := [Example(line, label, f"{path}, line {number}") for number, line in lines if line.strip()]:
        return examples
    raise InputError(f"{path}: no lines")


def find_classes(examples: Sequence[Example]) -> list[str]:
    """The labels in order, so that of two the positive is second: 0,1 or literal,ironic or not spam,spam."""
    found: dict[str, str] = {}
    for example in examples:
        found.setdefault(label_key(example.label), example.label)
        if len(found) > MOST_CLASSES:
            raise InputError(f"{example.where}: over {MOST_CLASSES} labels; for scores, give --regression-target")
    if len(found) < 2:
        raise InputError(f"{examples[-1].where}: every row up to this last one has the label {examples[0].label!r}")
    return [found[key] for key in sorted(found, key=lambda key: (not _is_negative(key), bool(_is_irony(key)), key))]


def parse_classes(names: str) -> list[str]:
    classes = [name.strip() for name in names.split(",")]
    if len(classes) < 2 or not all(classes) or len(set(map(label_key, classes))) < len(classes):
        raise InputError(f"--labels takes two or more different names, as in literal,ironic, not {names!r}")
    return classes


def class_indices(examples: Iterable[Example], classes: Sequence[str]) -> list[int]:
    index = {label_key(name): i for i, name in enumerate(classes)}
    indices = []
    for example in examples:
        if (key := label_key(example.label)) not in index:
            raise InputError(f"{example.where}: unknown label {example.label!r}; the labels are {', '.join(classes)}")
        indices.append(index[key])
    return indices


def score(example: Example) -> float:
    if math.isfinite(value := number(example.label)):
        return value
    raise InputError(f"{example.where}: the score {example.label!r} is not a number like -2.5")


def number(cell: str) -> float:
    """NaN for what is none. A comma is a decimal one, unless it could as well separate thousands."""
    try:
        return float(re.sub(r"^([+-]?0(?=,)|[+-]?\d+(?!,\d{3}$)),(\d+)$", r"\1.\2", cell.replace("−", "-")))
    except ValueError:
        return math.nan


def label_key(label: str) -> str:
    """People vary a label's case and end it with a full stop, and spreadsheets write 1 as 1.0."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(normalize("NFKC", label).casefold().split()).removesuffix("."))
