"""Edits: the difference between two lists of words."""

from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from fairseq_irony.text.words import is_plain


class Edit(NamedTuple):
    """Put `words` in the place of source[start:end]."""

    start: int
    end: int
    words: tuple[str, ...]


def diff(source: Sequence[str], rewrite: Sequence[str]) -> list[Edit]:
    """The edits that turn `source` into `rewrite`: in order, with a kept word between any two."""
    # Most of a rewrite is its source, and the matcher is slow.
    head = _common_start(source, rewrite)
    tail = _common_start(source[head:][::-1], rewrite[head:][::-1])
    old, new = source[head : len(source) - tail], rewrite[head : len(rewrite) - tail]
    if set(old).isdisjoint(new):
        return [Edit(head, head + len(old), tuple(new))] if old or new else []
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [Edit(head + i, head + j, tuple(new[k:m])) for tag, i, j, k, m in blocks if tag != "equal"]


def _common_start(a: Iterable[str], b: Iterable[str]) -> int:
    return sum(takewhile(bool, map(eq, a, b)))


def apply(source: Sequence[str], edits: Sequence[Edit]) -> list[str]:
    words = list(source)
    for edit in reversed(edits):
        words[edit.start : edit.end] = edit.words
    return words


def merged(edits: Iterable[Edit]) -> list[Edit]:
    """Ordered edits, with those that touch joined into one."""
    joined: list[Edit] = []
    for edit in edits:
        if joined and joined[-1].end == edit.start:
            joined[-1] = Edit(joined[-1].start, edit.end, joined[-1].words + edit.words)
        else:
            joined.append(edit)
    return joined


def permitted(
    edits: Iterable[Edit], protected: Sequence[bool], may_write: Callable[[str], bool] = is_plain
) -> list[Edit]:
    """The edits that change no protected word, and write only what they may."""
    parts: list[Edit] = []
    for edit in edits:
        # Word by word where possible, so that a garbled name does not cost the edit beside it.
        if edit.end - edit.start == len(edit.words):
            parts += [Edit(i, i + 1, (word,)) for i, word in enumerate(edit.words, edit.start)]
        else:
            parts.append(edit)
    return merged(e for e in parts if not any(protected[e.start : e.end]) and all(map(may_write, e.words)))
