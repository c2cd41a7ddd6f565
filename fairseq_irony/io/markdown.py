"""The lines of a Markdown file that are not prose: fenced code, and front matter."""

import re
from collections.abc import Iterable, Iterator, Sequence

from fairseq_irony.io.notes import warn

SUFFIXES = (".md", ".markdown")
# A fence may be inside a quotation or a list. One that comes again on its line is inline code, or an ornament.
_OPENING = re.compile(r"(?P<margin>[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(?P<fence>`{3,}(?=[^`]*$)|~{3,}(?=[^~]*$))")
_CLOSING = re.compile(r"(?P<margin>[ \t>]*)(?P<fence>`{3,}|~{3,})\s*")


def mark_prose(blocks: Iterable[list[str]], name: str, suffix: str) -> Iterator[list[tuple[str, bool]]]:
    """Each block's lines, and whether each is prose. No block waits for the next."""
    opening: re.Match[str] | None = None
    number = opened_at = front_matter = 0
    for block in blocks:
        if not number and suffix in SUFFIXES:
            front_matter = _front_matter_length(block)
        marked = []
        for line in block:
            number += 1
            if opening and ">" in opening["margin"] and not line.lstrip().startswith(">"):
                opening = None  # it ends with its quotation
            if number <= front_matter:
                is_prose = False
            elif opening:
                is_prose = False
                if _closes(line, opening):
                    opening = None
            else:
                opening, opened_at = _OPENING.match(line), number
                is_prose = not opening
            marked.append((line, is_prose))
        yield marked
    if opening:
        warn(f"{name}, line {opened_at}: this code fence is never closed, so all lines after it stay as they are")


def _front_matter_length(lines: Sequence[str]) -> int:
    """In lines. A first `---` that nothing closes is only a rule."""
    if lines[0].rstrip() != "---":
        return 0
    return next((number for number, line in enumerate(lines[1:], 2) if line.rstrip() in ("---", "...")), 0)


def _closes(line: str, opening: re.Match[str]) -> bool:
    """A shorter fence, one of the other character, or one that is indented further is part of the code."""
    closing = _CLOSING.fullmatch(line)
    if not closing or not closing["fence"].startswith(opening["fence"]):
        return False
    is_as_quoted = closing["margin"].count(">") == opening["margin"].count(">")
    return is_as_quoted and len(closing["margin"].expandtabs(4)) < len(opening["margin"].expandtabs(4)) + 4
