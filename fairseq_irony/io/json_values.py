"""JSON objects from a stream of text, each as it was typed: in an array, one on a line, or one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fairseq_irony.errors import InputError, Report
from fairseq_irony.io.lines import LONGEST_ROW, check_length, check_line
from fairseq_irony.io.rows import Row, Unquoted
from fairseq_irony.io.source import Source, count_line_ends

_ASSIGNMENT = r"window\.YTD\.[\w.]+\s*="  # with which each file of an X archive starts
starts_like_json = re.compile(rf'{_ASSIGNMENT}|(\[\s*)?\{{\s*["}}]').match
_BETWEEN = re.compile(rf"(?:\s*{_ASSIGNMENT})?[\s\ufeff,;\[\]]*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_LINE_END = re.compile(r"[\r\n]")
_decode = json.JSONDecoder(parse_float=Unquoted, parse_int=Unquoted, parse_constant=Unquoted).raw_decode


def dumps(value: Any) -> str:
    """As `json.dumps`, but numbers keep the digits that were typed."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(name)}: {dumps(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return value if isinstance(value, Unquoted) else json.dumps(value, ensure_ascii=False)


class Objects:
    """Holds only the object that is being read, so an array may be of any size, even on one line."""

    def __init__(self, source: Source, report: Report) -> None:
        self.source, self.report = source, report
        self.tail = ""  # what follows the last object
        self._text, self._at, self._line = "", 0, 1

    def __iter__(self) -> Iterator[Row]:
        depth = 0  # of the arrays that are open
        self.source.peek()  # so that the first chunk holds all of any assignment
        while True:
            before = self._take(_BETWEEN)
            depth += before.count("[") - before.count("]")
            if self._at == len(self._text):
                break
            line = self._line
            try:
                value, end = self._object()
            except _Malformed as error:
                if depth > 0:  # in an array, there is no telling where the next object starts
                    raise
                self.report(error)
                self._take(_REST_OF_LINE)
            else:
                yield Row(value, line, self._advance(end), before)
        if depth > 0:
            raise InputError(f"{self._where}: the JSON array is not closed; the file may be cut short")
        self.tail = before

    @property
    def _where(self) -> str:
        return f"{self.source.name}, line {self._line}"

    def _object(self) -> tuple[dict[str, Any], int]:
        """The next object, and where it ends."""
        check_line(self._text[self._at : self._at + 2], self._where)  # UTF-16 without its mark shows at once
        if self._text[self._at] != "{":
            raise _Malformed(f'{self._where}: not a JSON object like {{"text": "..."}}')
        while True:
            try:
                return _decode(self._text, self._at)
            except RecursionError:
                raise _Malformed(f"{self._where}: the JSON object is nested too deeply") from None
            except json.JSONDecodeError as error:
                # No token spans lines. So a fault is real if its line is whole, and else the rest may yet come.
                line = self._line + count_line_ends(self._text[self._at : error.pos])
                if _LINE_END.search(self._text, error.pos) or not self._read_more():
                    cause = re.sub(r"( starting)? at$", "", error.msg.lower())
                    raise _Malformed(f"{self._where}: not a JSON object: {cause} on line {line}") from None

    def _take(self, pattern: re.Pattern[str]) -> str:
        """What a pattern that may match nothing matches here."""
        while True:
            match = pattern.match(self._text, self._at)
            length = len(match[0]) if match else 0
            if self._at + length < len(self._text) or not self._read_more():
                return self._advance(self._at + length)

    def _advance(self, end: int) -> str:
        passed = self._text[self._at : end]
        check_length(passed, self._where, LONGEST_ROW)
        self._at, self._line = end, self._line + count_line_ends(passed)
        return passed

    def _read_more(self) -> bool:
        """At least doubles what is pending, so that a long object is parsed only a few times."""
        pending = self._text[self._at :]
        check_length(pending, self._where, LONGEST_ROW)
        more = ""
        for chunk in self.source.chunks:
            more += chunk
            if len(more) > len(pending):
                break
        self._text, self._at = pending + more, 0
        return bool(more)


class _Malformed(InputError):
    """One object cannot be read. The next line may hold a good one."""
