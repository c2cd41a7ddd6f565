"""The edit score: whether a rewrite makes the edits that a person made, and keeps what the person kept.

It compares sets of words, so a copy gets 0 and unrelated text about 0.01, but word order is lost on it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from fairseq_irony.text import words

Bag = frozenset[str]

_LINK_OR_MENTION = re.compile(r"https?://\S+|@\w+")
_AUXILIARIES = "do|does|did|is|are|was|were|has|have|had|could|would|should"
_NEGATED = re.compile(rf"\b(?:(can)(?:'?t|not)|(wo)n'?t|({_AUXILIARIES})nt)\b|n't\b")


def english_bag(text: str) -> Bag:
    """Runs of ASCII letters and digits, with every contracted "not" spelled out, so that don't equals do not."""
    plain = _LINK_OR_MENTION.sub(" ", text.lower().replace("’", "'"))
    spelled = _NEGATED.sub(lambda found: f"{'will' if found[2] else found[1] or found[3] or ''} not", plain)
    return frozenset(re.findall("[a-z0-9]+", spelled.replace("'", "")))


def unicode_bag(text: str) -> Bag:
    return frozenset(word.form.casefold() for word in words.split(text) if word.form[0].isalpha())


def bag_for(sources: Iterable[str]) -> Callable[[str], Bag]:
    """The English words, unless most of the letters are of another script."""
    letters = [letter.isascii() for source in sources for letter in source if letter.isalpha()]
    return english_bag if 2 * sum(letters) >= len(letters) else unicode_bag


def edit_score(source: Bag, rewrite: Bag, references: Sequence[Bag]) -> float | None:
    """From 0 to 1. None if no reference differs from the source."""
    scores = [_agreement(source, rewrite, reference) for reference in references if reference != source]
    return fmean(scores) if scores else None


def _agreement(source: Bag, rewrite: Bag, reference: Bag) -> float:
    if not (kept := source & reference):
        return 0.0
    added, removed = _f1(rewrite - source, reference - source), _f1(source - rewrite, source - reference)
    return fmean(added + removed) * (len(kept & rewrite) / len(kept)) ** 2


def _f1(ours: Bag, theirs: Bag) -> list[float]:
    """Empty where neither side has such a word."""
    return [2 * len(ours & theirs) / total] if (total := len(ours) + len(theirs)) else []
