"""Bytes to text: strictly, and as a stream."""

import codecs
import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from itertools import chain
from pathlib import Path
from typing import Any

import webencodings

from fairseq_irony.errors import InputError

ENCODING_HINT = "if it is text in another encoding, name that, as in --encoding windows-1252"
_CHUNK = 1 << 18  # bytes
_encoding = ContextVar("encoding", default="utf-8")


@contextmanager
def reading_as(encoding: str) -> Iterator[None]:
    """Inside the block, a file with no byte-order mark is in this encoding."""
    try:
        "a".encode(encoding)  # codecs.lookup would also accept base64 and the like
    except (LookupError, ValueError):
        raise InputError(f"unknown --encoding {encoding!r}; give a name like windows-1252 or shift_jis") from None
    token = _encoding.set(encoding)
    try:
        yield
    finally:
        _encoding.reset(token)


def name_of(path: Path | None) -> str:
    return str(path or "standard input")


def suffix_of(path: Path | None) -> str:
    """In lower case, and that of the contents for a gzipped file."""
    return Path(path.name.lower().removesuffix(".gz")).suffix if path else ""


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def count_line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def is_same_file(one: Path | int, other: Path | int) -> bool:
    """Each is a path or a file descriptor. A terminal that serves as both input and output does not count."""
    try:
        status = os.stat(one)
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.stat(other))
    except OSError:
        return False


@contextmanager
def open_input(path: Path | None) -> Iterator[Any]:
    """The bytes of a file, plain or gzipped, or of standard input."""
    if is_same_file(path or 0, 1):
        raise InputError(f"{name_of(path)}: the output is redirected onto this input; choose another file")
    with (gzip.open if is_gzipped(path) else open)(path, "rb") if path else nullcontext(sys.stdin.buffer) as file:
        yield file


class Source:
    """A file's text, in `chunks` that never split a CRLF.

    It is in the encoding that its byte-order mark says, or else in `encoding`, or else in that of `reading_as`.
    """

    def __init__(self, path: Path | None, encoding: str | None = None) -> None:
        self.name, self.suffix = name_of(path), suffix_of(path)
        self._hint = "save it as UTF-8" if encoding else ENCODING_HINT
        codec = codecs.lookup(encoding or _encoding.get())
        self._unmarked = webencodings.Encoding(codec.name, codec)
        self._decoder = webencodings.IncrementalDecoder(self._unmarked, errors="strict")
        self.chunks = self._decode(path)

    @property
    def encoding(self) -> str:
        """Known once some text has been read. UTF-8 with a mark is utf-8-sig."""
        found = self._decoder.encoding
        return "utf-8-sig" if found is webencodings.UTF8 else str(found.name)

    def peek(self) -> str:
        """The first text that is not blank, which `chunks` will still yield."""
        start = ""
        while len(start.strip()) < 40 and len(start) < _CHUNK and (chunk := next(self.chunks, "")):
            start += chunk
        self.chunks = chain([start], self.chunks)
        return start.lstrip()

    def _decode(self, path: Path | None) -> Iterator[str]:
        line, newlines = 1, io.IncrementalNewlineDecoder(None, translate=False)
        with open_input(path) as file:
            try:
                for data in chain(iter(lambda: file.read1(_CHUNK), b""), [b""]):
                    if text := newlines.decode(self._decoder.decode(data, final=not data), final=not data):
                        line += count_line_ends(text)
                        yield text
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    good = error.object[: error.start].decode(error.encoding, "replace")
                    line += count_line_ends(newlines.decode(good, final=True))
                wanted = self._decoder.encoding.name.upper()
                raise InputError(f"{self.name}, line {line}: not {wanted} text; {self._hint}") from None
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise InputError(f"{self.name}, line {line}: damaged or incomplete gzip data") from None
