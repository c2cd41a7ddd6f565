"""A proposal with the referee's opinion of it, and the order of a line's ideas."""

from typing import NamedTuple

from fairseq_irony.decoding.ideas import FEWEST
from fairseq_irony.decoding.proposals import Candidate
from fairseq_irony.text.edits import diff
from fairseq_irony.text.opinion import Opinion
from fairseq_irony.text.words import forms, split

_REFEREE_WEIGHT = 4.0  # nats for a P(right) of 1, from a logistic fit to verdicts on validation text


class Judged(NamedTuple):
    candidate: Candidate
    opinion: Opinion
    is_remark: bool = False  # it is an idea that leaves its source whole
    passes: bool = False

    @property
    def merit(self) -> float:
        return self.candidate.score + _REFEREE_WEIGHT * self.opinion.right


def best_ideas_first(judged: list[Judged]) -> list[Judged]:
    """Of those that fail, a remark comes before a change in the line, which may have reversed a fact.

    An idea that is only a better one with a word changed is left out.
    """

    def rank(one: Judged) -> tuple[bool, bool, float]:
        return one.passes, one.passes or one.is_remark, one.merit

    kept: list[Judged] = []
    for one in sorted(judged[:FEWEST], key=rank, reverse=True) + judged[FEWEST:]:
        if not any(_are_alike(one.candidate.text, other.candidate.text) for other in kept):
            kept.append(one)
    return kept


def _are_alike(first: str, second: str) -> bool:
    sides = ([form for form in forms(split(text.lower())) if form[0].isalpha()] for text in (first, second))
    return sum(max(edit.end - edit.start, len(edit.words)) for edit in diff(*sides)) <= 1
