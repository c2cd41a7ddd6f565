"""What a user's own pairs have taught a refereed model, on which the referee has no say.

A checkpoint holds it as hashes between spaces: one for each line of the pairs, and one for each of their edits.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import sha256

from fairseq_irony.text.edits import diff

Words = Sequence[str]


def with_pairs(taste: str, pairs: Iterable[tuple[Words, Words]]) -> str:
    """Each pair is a line of the first style and one of the second, and teaches both directions."""
    known = set(taste.split())
    for pair in pairs:
        for to in (0, 1):
            known |= {_line_hash(pair[1 - to], to), *_edit_hashes(pair[1 - to], pair[to], to)}
    return " ".join(sorted(known))


def knows_line(taste: str, source: Words, to: int) -> bool:
    return bool(taste) and _line_hash(source, to) in _as_set(taste)


def knows_edits(taste: str, source: Words, rewrite: Words, to: int) -> bool:
    """Whether some pair made each of the rewrite's edits, in whatever line."""
    return bool(taste) and _as_set(taste).issuperset(_edit_hashes(source, rewrite, to))


def _line_hash(source: Words, to: int) -> str:
    return _hashed(to, list(source))


def _edit_hashes(source: Words, rewrite: Words, to: int) -> Iterator[str]:
    """Words that are only added suit one place: the start of a line, its inside or its end."""
    for start, end, words in diff(source, rewrite):
        place = (start == 0, end == len(source)) if start == end else None
        yield _hashed(to, list(source[start:end]), list(words), place)


def _hashed(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:12]


@lru_cache(maxsize=8)
def _as_set(taste: str) -> frozenset[str]:
    return frozenset(taste.split())
