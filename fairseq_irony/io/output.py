"""Writing results: to standard output or, atomically, to a file, as a table of the kind that its name says."""

import gzip
import io
import pickle
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from fairseq_irony.atomic import replacing
from fairseq_irony.errors import InputError
from fairseq_irony.io.delimited import Delimited, joined
from fairseq_irony.io.grid import Grid
from fairseq_irony.io.json_table import JsonTable
from fairseq_irony.io.json_values import dumps
from fairseq_irony.io.rows import Answered, Cell, Table, as_text, unused_names
from fairseq_irony.io.source import is_gzipped, is_same_file, suffix_of
from fairseq_irony.io.tables import JSON_SUFFIXES, SUFFIXES

_MARK = "\ufeff"  # the byte-order mark, without which Excel does not know UTF-8

Fields = dict[str, Cell]
AnsweredFields = Iterable[tuple[Fields, Sequence[Cell]]]  # each row by its names, and the cells to add to it


def check_new(path: Path, inputs: Iterable[Path | None]) -> None:
    """Before the work, and not after it. None stands for standard input."""
    if not path.absolute().parent.is_dir():
        raise InputError(f"{path}: no such folder")
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: {'a folder' if path.is_dir() else 'a device or a pipe'}; name a file")
    if any(is_same_file(path, other or 0) for other in inputs):
        raise InputError(f"{path}: this would overwrite an input")


@contextmanager
def _binary_output(path: Path) -> Iterator[Any]:
    with replacing(path.resolve()) as scratch, ExitStack() as stack:
        file = stack.enter_context(scratch.open("wb"))
        yield stack.enter_context(gzip.GzipFile(path.name, "wb", fileobj=file)) if is_gzipped(path) else file


@contextmanager
def text_output(path: Path | None) -> Iterator[TextIO]:
    if not path:
        yield sys.stdout
        return
    with _binary_output(path) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
        yield text


def write_table(table: Table, out: Path | None, columns: Sequence[str], answered: Answered) -> None:
    """The table with more columns: as it was typed, unless the name of `out` asks for another kind."""
    suffix = suffix_of(out)
    is_same_kind = suffix not in SUFFIXES or suffix in (table.suffix, suffix_of(Path(table.name)))
    if is_same_kind and isinstance(table, Delimited | JsonTable):
        with text_output(out) as text:
            if _needs_mark(table, out):
                text.write(_MARK)
            table.write(text, columns, answered)
    elif out and suffix == table.suffix:
        from fairseq_irony.io.workbook import Workbook

        assert isinstance(table, Workbook)
        with _binary_output(out) as file:
            table.write(file, columns, answered)
    else:
        names = table.names if isinstance(table, Grid) else []
        write_new_table(out, names, columns, ((table.fields(row), cells) for row, cells in answered))


def _needs_mark(table: Table, out: Path | None) -> bool:
    """A mark is kept. A file that was in another encoding gets one too, or Excel would take it to be so still."""
    encoding = table.source.encoding if isinstance(table, Delimited) else "utf-8"
    return encoding != "utf-8" if out else encoding == "utf-8-sig"


def write_new_table(out: Path | None, names: Sequence[str], columns: Sequence[str], answered: AnsweredFields) -> None:
    """Rows with fields, of which `names` are known, and cells for `columns`. CSV, unless `out` has another suffix."""
    with tempfile.TemporaryFile() as spool:  # any row of JSON may bring a new field, and the header comes first
        seen, count = dict.fromkeys(names), 0
        for fields, cells in answered:
            seen |= dict.fromkeys(fields)
            pickle.dump((fields, cells), spool)
            count += 1
        spool.seek(0)
        added = unused_names(columns, seen)
        spooled = (pickle.load(spool) for _ in range(count))
        rows = (fields | dict(zip(added, cells, strict=True)) for fields, cells in spooled)
        if suffix_of(out) in JSON_SUFFIXES:
            _write_objects(out, rows)
        else:
            header = [*seen, *added]
            _write_grid(out, chain([header], ([row.get(name) for name in header] for row in rows)))


def _write_objects(out: Path | None, rows: Iterable[Fields]) -> None:
    with text_output(out) as text:
        if suffix_of(out) == ".json":
            text.write("[")
            for index, row in enumerate(rows):
                text.write(f"{',' if index else ''}\n  {dumps(row)}")
            text.write("\n]\n")
        else:
            text.writelines(f"{dumps(row)}\n" for row in rows)


def _write_grid(out: Path | None, rows: Iterable[Sequence[Cell]]) -> None:
    if out and suffix_of(out) == ".xlsx":
        from fairseq_irony.io.workbook import write_workbook

        with _binary_output(out) as file:
            write_workbook(file, str(out), rows)
        return
    separator = "\t" if suffix_of(out) == ".tsv" else ","
    with text_output(out) as text:
        if suffix_of(out) == ".csv":
            text.write(_MARK)
        text.writelines(joined(map(as_text, cells), separator) + "\n" for cells in rows)
