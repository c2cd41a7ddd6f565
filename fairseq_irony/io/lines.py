"""Reading lines of text as a stream."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import webencodings

from fairseq_irony.errors import InputError, Report, stop

LONGEST_LINE = 100_000  # characters
_BLOCK = 1 << 18  # bytes
_unreadable = re.compile("[\0\ud800-\udfff]").search
_WINDOWS = "fairseq_irony.windows-1252"


def _as_windows_1252(error: Any) -> tuple[str, int]:
    """Bytes that are not UTF-8 are Windows-1252, unless they come in a run, as other scripts' legacy encodings do."""
    near = error.object[max(0, error.start - 3) : error.start + 4]
    encoding = "ascii" if re.search(rb"[\xa1-\xff]{4}|[\x81-\x84][\xa1-\xff][\x81-\x84]", near) else "cp1252"
    if error.encoding != "utf-8":
        raise error
    return error.object[error.start : error.end].decode(encoding, "surrogateescape"), error.end


codecs.register_error(_WINDOWS, _as_windows_1252)


def name_of(path: Path | None) -> str:
    return str(path) if path else "standard input"


def suffix_of(path: Path) -> str:
    """In lower case, and that of the contents for a gzipped file."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_length(line: str, where: str) -> None:
    if len(line) > LONGEST_LINE:
        raise InputError(f"{where}: longer than the limit of {LONGEST_LINE:,} characters")


def check_line(line: str, where: str) -> None:
    check_length(line, where)
    if _unreadable(line):
        raise InputError(f"{where}: not UTF-8 text" + (" (it holds a NUL)" if "\0" in line else "; save it as UTF-8"))


def read_blocks(path: Path | None, report: Report = stop) -> Iterator[list[str]]:
    """The lines of a file, plain or gzipped, or of standard input, as many at a time as have arrived.

    The text is UTF-8, Windows-1252, or what its byte-order mark says. A line ends at LF, CRLF or CR. One that
    cannot be read is reported, and comes as a blank if `report` returns.
    """
    name, count, rest = name_of(path), 0, ""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    with _open(path) as file:
        try:
            chunks, _ = webencodings.iter_decode(iter(lambda: file.read1(_BLOCK), b""), "utf-8", _WINDOWS)
            for chunk in chain(chunks, [None]):
                *lines, rest = (rest + newlines.decode(chunk or "", final=chunk is None)).split("\n")
                if chunk is None and rest:
                    lines.append(rest)
                for index, line in enumerate(lines):
                    try:
                        check_line(line, f"{name}, line {count + index + 1}")
                    except InputError as error:
                        report(error)
                        lines[index] = ""
                count += len(lines)
                if report is stop:  # without waiting for the end of an endless line
                    check_line(rest, f"{name}, line {count + 1}")
                rest = rest[: LONGEST_LINE + 1]
                if lines:
                    yield lines
        except UnicodeDecodeError as error:
            raise InputError(f"{name}, after line {count}: damaged {error.encoding} text") from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(f"{name}, after line {count}: damaged or incomplete gzip data") from None


def read_lines(path: Path | None, report: Report = stop) -> Iterator[str]:
    return chain.from_iterable(read_blocks(path, report))


def _open(path: Path | None) -> Any:
    if not path:
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")
