"""Which column of a dump holds the text, when the user has named none."""

import re
from collections.abc import Sequence

from fairseq_irony.io.delimited import Delimited
from fairseq_irony.io.dump_labels import is_irony_word
from fairseq_irony.io.grid import Grid, filled_width, find_header, is_number, is_under_title, usual_width
from fairseq_irony.io.posts import TEXT_NAMES
from fairseq_irony.io.rows import Row, name_key
from fairseq_irony.io.tables import SUFFIXES

_words = re.compile(r"[^\W\d]+(?: |$)").findall


def choose_text(grid: Grid) -> str | None:
    """A column with a usual name, or else the one with most words. None if each line is one text."""
    rows = [row for row in grid.sample if filled_width(row.cells)]
    width = usual_width(rows)
    full = [row for row in rows if len(row.cells) == width]
    is_regular = width > 1 and len(full) >= 0.9 * len(rows) - (len(rows) > 3)  # one row may be a title
    if not rows or not (_is_named_table(grid) or is_regular):
        return None
    if name := _usual_name(grid):
        return name

    columns = list(zip(*(row.cells for row in full), strict=True))
    header = full[0].cells
    is_headed = width > 1 and _are_names(header) and not any(map(_repeats_first, columns))
    if isinstance(grid, Delimited):
        is_cut = sum(not _is_prose(row, grid.separator) for row in full) > len(rows) / 2
        may_have_columns = width > 1 and (_is_named_table(grid) or grid.separator == "\t")
        if not (may_have_columns and (is_cut or is_headed)):
            return None

    wordiest = max(range(width), key=lambda index: len(_words(" ".join(columns[index]))))
    name = header[wordiest].strip()
    if is_headed and name and is_under_title(grid.sample, grid.sample.index(full[0])):
        return str(name)
    return str(wordiest + 1)


def _is_named_table(grid: Grid) -> bool:
    """Whether the file's suffix says that it is a table."""
    return not isinstance(grid, Delimited) or grid.source.suffix in SUFFIXES


def _usual_name(grid: Grid) -> str | None:
    at = find_header(grid.sample, TEXT_NAMES)
    if at is None or not _are_names(grid.sample[at].cells):
        return None
    keys = [name_key(cell) for cell in grid.sample[at].cells]
    return next(name for name in TEXT_NAMES if name in keys)


def _repeats_first(column: Sequence[str]) -> bool:
    """A value may come again in its column, and a name does not."""
    return bool(column[0]) and column[0] in column[1:]


def _are_names(cells: Sequence[str]) -> bool:
    """A column's name is short, and neither a number nor a sentence."""
    return not any(is_number(cell) or len(cell.split()) > 4 or cell.endswith((".", "!")) for cell in cells)


def _is_prose(row: Row, separator: str) -> bool:
    """Whether its commas or semicolons are only punctuation: each has a space after it, and none sets off a value."""
    typed = row.typed.rstrip() + " "
    is_spaced = separator in ",;" and typed.count(separator) == typed.count(f"{separator} ")
    return is_spaced and not any(is_number(cell) or is_irony_word(cell) for cell in row.cells)
