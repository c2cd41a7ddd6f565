"""Reading lines of text as a stream."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from fairseq_irony.errors import InputError, Report, stop
from fairseq_irony.io.source import ENCODING_HINT, Source

LONGEST_LINE = 100_000  # characters in a text
LONGEST_ROW = 10_000_000  # characters in a table's line or a JSON object, such as a page of tweets
SURROGATE = re.compile("[\ud800-\udfff]")
_ENDS = ("\n", "\r")


def without_end(line: str) -> str:
    return line.rstrip("\r\n")


def check_length(line: str, where: str, limit: int = LONGEST_LINE) -> None:
    if len(line) > limit:
        raise InputError(f"{where}: longer than the limit of {limit:,} characters")


def check_line(line: str, where: str, limit: int = LONGEST_LINE) -> None:
    if "\0" in line:  # as a binary file does, and UTF-16 without its mark
        raise InputError(f"{where}: not UTF-8 text (it holds a NUL); {ENCODING_HINT}")
    check_length(line, where, limit)
    if SURROGATE.search(line):
        raise InputError(f"{where}: not UTF-8 text; save it as UTF-8")


def typed_blocks(source: Source, report: Report, limit: int) -> Iterator[list[str]]:
    """Lines with their LF, CRLF or CR, as many at a time as have arrived.

    One that cannot be read is reported, and comes as a blank if `report` returns.
    """
    number = 0
    for lines in _split_lines(source.chunks, limit):
        for index, line in enumerate(lines):
            number += 1
            try:
                check_line(without_end(line), f"{source.name}, line {number}", limit)
            except InputError as error:
                report(error)
                lines[index] = "\n"
        yield lines


def _split_lines(chunks: Iterable[str], limit: int) -> Iterator[list[str]]:
    """The lines that each chunk completes. One over the limit comes at once, cut short, since it may never end."""
    unfinished, is_skipping = "", False
    for chunk in chunks:
        lines = io.StringIO(chunk, newline="").readlines()
        if is_skipping and lines:
            is_skipping = not lines.pop(0).endswith(_ENDS)
        if not lines:
            continue
        lines[0] = unfinished + lines[0]
        unfinished = "" if lines[-1].endswith(_ENDS) else lines.pop()
        if len(unfinished) > limit:
            lines.append(unfinished)
            unfinished, is_skipping = "", True
        if lines:
            yield lines
    if unfinished:
        yield [unfinished]


def read_blocks(path: Path | None, report: Report = stop, encoding: str | None = None) -> Iterator[list[str]]:
    """The lines of a file, plain or gzipped, or of standard input, as many at a time as have arrived."""
    blocks = typed_blocks(Source(path, encoding), report, LONGEST_LINE)
    return (list(map(without_end, lines)) for lines in blocks)


def read_lines(path: Path | None, report: Report = stop, encoding: str | None = None) -> Iterator[str]:
    """`encoding` is for a file whose format fixes it, so that --encoding has no say."""
    return chain.from_iterable(read_blocks(path, report, encoding))
