"""Cutting lines into cells: which separator, and which quotes."""

import csv
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from fairseq_irony.io.grid import filled_width, first_naming, is_number, usual_width
from fairseq_irony.io.lines import without_end
from fairseq_irony.io.rows import Row

NO_SEPARATOR = "\x1f"  # for a table of one column, whose commas are its text's own
OFTEN_UNQUOTED = ("\t", NO_SEPARATOR)


class Misquoted(list[str]):
    """The cells of a line whose quotes are not those of CSV, cut at every separator."""


def separators(suffix: str) -> str:
    """The likeliest first."""
    return ",\t;|" if suffix == ".csv" else "\t,;|"


def find_separator(samples: dict[str, list[Row]], names: Sequence[str]) -> str:
    """Given the first rows as each separator cuts them, the one that fits.

    That is one that finds a column's name in the first row, or else the one that cuts most rows to the same width.
    """

    def fit(separator: str) -> tuple[bool, int, bool]:
        """The signs of a right separator, the surest first."""
        rows = [row for row in samples[separator] if filled_width(row.cells)]
        width = usual_width(row for row in rows if len(row.cells) > 1)
        regular = sum(len(row.cells) == width for row in rows) if width > 1 else 0
        at = first_naming(rows, names)
        is_named = at is not None and len(rows[at].cells) > 1
        return is_named and at == 0, regular, is_named

    return max(samples, key=fit)


def could_be_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether one row's lines would each be a whole row, if its quotes were only the text's own."""
    return len(lines) > 1 and all(line.count(separator) == width - 1 for line in lines)


def are_numbered_alike(lines: Sequence[str], separator: str) -> bool:
    """Whether a column of numbers, such as ids or labels, runs through lines that could be rows."""
    columns = zip(*(line.split(separator) for line in lines), strict=True)
    return any(all(map(is_number, column)) for column in columns)


def read_records(lines: Iterator[str], separator: str) -> Iterator[Row]:
    """`lines` have their ends. A line with a stray quote costs no other line."""
    ahead: deque[str] = deque()  # lines that have been read, from the record's first on
    number, has_bare_quotes = 1, False

    def from_record_on() -> Iterator[str]:
        yield from ahead
        for line in lines:
            ahead.append(line)
            yield line

    while first := next(from_record_on(), None):
        plain = without_end(first).split(separator)
        cells, count = _parse(first, from_record_on, separator) or (Misquoted(plain), 1)
        taken = list(islice(ahead, count))
        # Where nothing is quoted, one text may open a quote of its own and a later one close it.
        is_in_doubt = separator in OFTEN_UNQUOTED and could_be_rows(taken, separator, len(cells))
        if is_in_doubt and (has_bare_quotes or are_numbered_alike(taken, separator)):
            cells, taken = Misquoted(plain), [first]
        has_bare_quotes |= '"' in first and cells == plain
        yield Row(cells, number, "".join(taken))
        number += len(taken)
        for _ in taken:
            ahead.popleft()


def _parse(first: str, lines: Callable[[], Iterator[str]], separator: str) -> tuple[list[str], int] | None:
    """One record's cells and its number of lines, unless its quotes are not those of CSV."""
    has_spaced_quote = separator not in OFTEN_UNQUOTED and f'{separator} "' in first  # as in: 1, "Well, then"
    for skips_spaces in (True, False) if has_spaced_quote else (False,):
        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=skips_spaces, strict=True)
        with suppress(csv.Error):
            return next(reader), reader.line_num
    return None
