"""Which of a model's proposals the referee lets through, and in what order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from fairseq_irony.decoding.decisions import Part
from fairseq_irony.decoding.ideas import FEWEST, Ideas
from fairseq_irony.decoding.proposals import Candidate, Proposer
from fairseq_irony.decoding.referee import bundled_referee
from fairseq_irony.text.cautions import drops_a_caution, only_adds
from fairseq_irony.text.edits import diff
from fairseq_irony.text.opinion import Opinion
from fairseq_irony.text.taste import knows_edits, knows_line
from fairseq_irony.text.words import forms, split

TRIES = 4  # rewrites that the referee may turn down before a part stays
RIGHT = {"literal": 0.7, "ironic": 0.85}  # by target style: its probability from which a rewrite is let through
KEEPS_FACTS = 0.8
_SHUFFLE = 0.05  # of P(right): ideas that are this close come in an order that their text draws


class Judged(NamedTuple):
    candidate: Candidate
    opinion: Opinion


@dataclass(frozen=True)
class Vetter:
    proposer: Proposer

    def propose(self, parts: Sequence[Part], count: int) -> list[list[Candidate]]:
        """Those that the referee lets through, or else the part as it is. When forced, the others follow them."""
        if self._has_ideas:
            judged = list(map(best_ideas_first, self._judged(parts, self._changed(parts, max(count, FEWEST)))))
        elif count == 1:
            judged = self._judged_until_one_passes(parts)
        else:
            judged = self._judged(parts, self._changed(parts, max(count, TRIES)))
        ranked = (self._ranked(found)[:count] for found in judged)
        return [candidates or [Candidate(part.text, 0.0)] for part, candidates in zip(parts, ranked, strict=True)]

    @property
    def _to(self) -> str:
        return self.proposer.settings.styles[self.proposer.to]

    @property
    def _has_ideas(self) -> bool:
        return isinstance(self.proposer.finder, Ideas)

    @property
    def _is_forced(self) -> bool:
        return self.proposer.keep_threshold is None

    def _judged_until_one_passes(self, parts: Sequence[Part]) -> list[list[Judged]]:
        """The referee takes most of the time, and a search for one rewrite is much faster than one for several."""
        finds_several = bool(self.proposer.model.word_reward)  # its search does so in any case
        proposed = self._changed(parts, TRIES if finds_several else 1)
        judged = self._judged(parts, [candidates[:1] for candidates in proposed])
        again = [i for i, found in enumerate(judged) if found and not self._passes(found[0])]
        if not finds_several:
            for i, candidates in zip(again, self._changed([parts[i] for i in again], TRIES), strict=True):
                if (
                    not candidates or candidates[0].text != proposed[i][0].text
                ):  # a wider search may find a likelier one
                    judged[i] = []
                proposed[i] = candidates

        while again := [
            i for i in again if len(judged[i]) < len(proposed[i]) and not any(map(self._passes, judged[i]))
        ]:
            following = [[proposed[i][len(judged[i])]] for i in again]
            for i, found in zip(again, self._judged([parts[i] for i in again], following), strict=True):
                judged[i] += found
        return judged

    def _changed(self, parts: Sequence[Part], count: int) -> list[list[Candidate]]:
        """The model's proposals, and nothing for a part that it would leave."""
        return [
            [] if candidates[0].text == part.text else [c for c in candidates if c.text != part.text]
            for part, candidates in zip(parts, self.proposer.propose(parts, count), strict=True)
        ]

    def _judged(self, parts: Sequence[Part], proposed: list[list[Candidate]]) -> list[list[Judged]]:
        pairs = [(part, c.text) for part, candidates in zip(parts, proposed, strict=True) for c in candidates]
        opinions = self._opinions(pairs)
        return [list(map(Judged, candidates, islice(opinions, len(candidates)))) for candidates in proposed]

    def _opinions(self, rewrites: list[tuple[Part, str]]) -> Iterator[Opinion]:
        unsafe = [self._to == "ironic" and self._may_reverse_a_warning(*rewrite) for rewrite in rewrites]
        asked = [(part.text, text) for (part, text), is_unsafe in zip(rewrites, unsafe, strict=True) if not is_unsafe]
        opinions = iter(bundled_referee(str(self.proposer.model.device)).vet(asked, self._to))
        for (part, text), is_unsafe in zip(rewrites, unsafe, strict=True):
            yield Opinion(0, 0, 0, 0) if is_unsafe else self._to_taste(part, text, next(opinions))

    def _to_taste(self, part: Part, rewrite: str, opinion: Opinion) -> Opinion:
        """The user's pairs say which edits are right. Whether another line's facts survive is still the referee's."""
        settings, to, source = self.proposer.settings, self.proposer.to, forms(part.words)
        if knows_line(settings.taste, source, to):
            return opinion._replace(right=1, keeps_facts=1)
        is_taught = settings.taste and knows_edits(settings.taste, source, forms(split(rewrite, settings.english)), to)
        return opinion._replace(right=1) if is_taught else opinion

    def _may_reverse_a_warning(self, part: Part, rewrite: str) -> bool:
        """Irony says the opposite of what is meant. Said of a warning, that is wrong however well it reads."""
        if part.is_delicate:
            return not only_adds(part.text, rewrite)
        return not self._is_forced and drops_a_caution(part.text, rewrite)

    def _ranked(self, judged: list[Judged]) -> list[Candidate]:
        """The first TRIES alone decide what comes first, so that asking for more does not change it."""
        passed = [one.candidate for one in judged if self._passes(one)]
        first_pass = any(map(self._passes, judged[:TRIES]))
        if not self._is_forced:
            return passed if first_pass else []
        if not first_pass and judged:
            passed.insert(0, max(judged[:TRIES], key=lambda one: one.opinion.right + one.opinion.keeps_facts).candidate)
        return passed + [candidate for candidate, _ in judged if candidate not in passed]

    def _passes(self, judged: Judged) -> bool:
        return judged.opinion.right >= RIGHT[self._to] and judged.opinion.keeps_facts >= KEEPS_FACTS


def best_ideas_first(judged: list[Judged]) -> list[Judged]:
    """The likeliest idea is the one that suits any line, so the referee decides, and a file gets no pet phrase.

    An idea that is only a better one with a word changed is left out.
    """

    def merit(one: Judged) -> float:
        drawn = crc32(one.candidate.text.encode(errors="replace")) / 2**32
        return one.opinion.right + _SHUFFLE * drawn

    kept: list[Judged] = []
    for one in sorted(judged[:FEWEST], key=merit, reverse=True) + judged[FEWEST:]:
        if not any(_are_alike(one.candidate.text, other.candidate.text) for other in kept):
            kept.append(one)
    return kept


def _are_alike(first: str, second: str) -> bool:
    sides = ([form for form in forms(split(text.lower())) if form[0].isalpha()] for text in (first, second))
    return sum(max(edit.end - edit.start, len(edit.words)) for edit in diff(*sides)) <= 1
