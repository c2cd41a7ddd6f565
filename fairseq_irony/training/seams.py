"""A sign of broken grammar that needs no language model: two words side by side that never are in real text."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from fairseq_irony.text import words


def find_seams(sources: Sequence[str], rewrites: Sequence[str], real_text: Iterable[str]) -> list[bool]:
    """For each rewrite that differs from its source, whether it has neighbours that neither that nor the text has."""
    known = {pair for line in real_text for pair in _neighbours(line)}
    changed = [(source, rewrite) for source, rewrite in zip(sources, rewrites, strict=True) if source != rewrite]
    return [not _neighbours(rewrite) - _neighbours(source) <= known for source, rewrite in changed]


def _neighbours(line: str) -> set[tuple[str, str]]:
    """The line's two ends count as words, so that "a special kind of" has a seam."""
    return set(pairwise(["", *words.forms(words.split(line.lower())), ""]))
