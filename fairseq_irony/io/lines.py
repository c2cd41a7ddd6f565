"""Reading lines of text as a stream."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from fairseq_irony.errors import InputError, Report, stop
from fairseq_irony.io.source import ENCODING_HINT, Source

LONGEST_LINE = 100_000  # characters in a text
LONGEST_ROW = 10_000_000  # characters in a table's line or a JSON object, such as a page of tweets
SURROGATE = re.compile("[\ud800-\udfff]")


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
    count, rest = 0, ""
    for chunk in chain(source.chunks, [None]):
        first, *others = io.StringIO(chunk or "", newline="").readlines() or [""]
        lines = [rest + first, *others]
        is_whole = lines[-1].endswith(("\n", "\r")) or (chunk is None and rest)
        rest = "" if is_whole else lines.pop()[: limit + 1]
        for index, line in enumerate(lines):
            try:
                check_line(line.rstrip("\r\n"), f"{source.name}, line {count + index + 1}", limit)
            except InputError as error:
                report(error)
                lines[index] = "\n"
        count += len(lines)
        if report is stop and len(rest) > limit:  # without waiting for the end of an endless line
            check_line(rest, f"{source.name}, line {count + 1}", limit)
        if lines:
            yield lines


def read_blocks(path: Path | None, report: Report = stop, encoding: str | None = None) -> Iterator[list[str]]:
    """The lines of a file, plain or gzipped, or of standard input, as many at a time as have arrived."""
    blocks = typed_blocks(Source(path, encoding), report, LONGEST_LINE)
    return ([line.rstrip("\r\n") for line in lines] for lines in blocks)


def read_lines(path: Path | None, report: Report = stop, encoding: str | None = None) -> Iterator[str]:
    """`encoding` is for a file whose format fixes it, so that --encoding has no say."""
    return chain.from_iterable(read_blocks(path, report, encoding))
