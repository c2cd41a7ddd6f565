"""Reading lines of text as a stream."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import cast

import webencodings

from fairseq_irony.errors import InputError

LONGEST_LINE = 100_000  # characters
_BLOCK = 1 << 18  # bytes
_unreadable = re.compile("[\0\ud800-\udfff]").search


def name_of(path: Path | None) -> str:
    return str(path) if path else "standard input"


def check_length(line: str, where: str) -> None:
    if len(line) > LONGEST_LINE:
        raise InputError(f"{where}: longer than the limit of {LONGEST_LINE:,} characters")


def check_line(line: str, where: str) -> None:
    check_length(line, where)
    if _unreadable(line):
        raise InputError(f"{where}: not UTF-8 text; save the file as UTF-8")


def read_blocks(path: Path | None) -> Iterator[list[str]]:
    """The lines of a file, or of standard input, as many at a time as have arrived.

    The text is UTF-8, or what its byte-order mark says. A line ends at LF, CRLF or CR.
    """
    name, count, rest = name_of(path), 0, ""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    with path.open("rb") if path else nullcontext(cast(io.BufferedReader, sys.stdin.buffer)) as file:
        try:
            chunks, _ = webencodings.iter_decode(iter(lambda: file.read1(_BLOCK), b""), "utf-8", "surrogateescape")
            for chunk in chain(chunks, [None]):
                *lines, rest = (rest + newlines.decode(chunk or "", final=chunk is None)).split("\n")
                if chunk is None and rest:
                    lines.append(rest)
                for number, line in enumerate([*lines, rest], count + 1):
                    check_line(line, f"{name}, line {number}")
                count += len(lines)
                if lines:
                    yield lines
        except UnicodeDecodeError as error:
            raise InputError(f"{name}, after line {count}: damaged {error.encoding} text") from None


def read_lines(path: Path | None) -> Iterator[str]:
    return chain.from_iterable(read_blocks(path))
