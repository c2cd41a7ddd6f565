"""Whether a rewrite reads as well as its source, by what a language model makes of each.

Informal text and irony are unlikely however well they are written, so a rewrite is compared with its own source.
The three constants were set on model-labelled readings of Yelp rewrites: see docs/evaluation.md.
"""

from difflib import SequenceMatcher
from typing import NamedTuple

MARGIN = 7.0  # nats of strain that a fluent rewrite may have
_TOKEN_COST = 3.0  # nats that a well-chosen token costs, so that neither adding words nor dropping them gains anything
_KEPT_WEIGHT = 0.5


class Surprisal(NamedTuple):
    """A language model's view of a text."""

    tokens: list[int]
    nats: list[float]  # the negative log-probability of each


def strain(source: Surprisal, rewrite: Surprisal) -> float:
    """How much harder the rewrite is to read, in nats. A copy has 0."""
    allowance = _TOKEN_COST * (len(rewrite.tokens) - len(source.tokens))
    return sum(rewrite.nats) - sum(source.nats) - allowance + _KEPT_WEIGHT * _rise_in_kept(source, rewrite)


def _rise_in_kept(source: Surprisal, rewrite: Surprisal) -> float:
    """A hole or a stray word shows in the words after it, which did not change and no longer follow."""
    runs = SequenceMatcher(None, source.tokens, rewrite.tokens, autojunk=False).get_matching_blocks()
    rises = (rewrite.nats[run.b + i] - source.nats[run.a + i] for run in runs for i in range(run.size))
    return sum(max(0.0, rise) for rise in rises)
