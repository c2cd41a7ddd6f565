"""Which of a model's proposals the referee lets through, and in what order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from fairseq_irony.decoding.decisions import Part, are_off_limits
from fairseq_irony.decoding.ideas import FEWEST, Ideas
from fairseq_irony.decoding.judged import Judged, best_ideas_first
from fairseq_irony.decoding.proposals import Candidate, Proposer
from fairseq_irony.decoding.referee import bundled_referee
from fairseq_irony.text.cautions import drops_a_caution, only_adds
from fairseq_irony.text.opinion import Opinion
from fairseq_irony.text.taste import knows_edits, knows_line
from fairseq_irony.text.words import forms, split

TRIES = 4  # rewrites that the referee may turn down before a part stays
RIGHT = {"literal": 0.7, "ironic": 0.85}  # by target style: its probability from which a rewrite is let through
KEEPS_FACTS = 0.8
LEAST_MERIT = -2.0  # of an idea that only adds a remark. On validation text, five in six from there are right


@dataclass(frozen=True)
class Vetter:
    proposer: Proposer

    def propose(self, parts: Sequence[Part], count: int) -> list[list[Candidate]]:
        """Those that the referee lets through, or else the part as it is. When forced, the others follow them."""
        if self._has_ideas:
            ideas = self._harmless(self._changed(parts, max(count, FEWEST)))
            judged = list(map(best_ideas_first, self._judged(parts, ideas)))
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
        again = [i for i, found in enumerate(judged) if found and not found[0].passes]
        if not finds_several:
            for i, candidates in zip(again, self._changed([parts[i] for i in again], TRIES), strict=True):
                # A wider search may find a likelier one.
                if not candidates or candidates[0].text != proposed[i][0].text:
                    judged[i] = []
                proposed[i] = candidates

        def needs_another(i: int) -> bool:
            return len(judged[i]) < len(proposed[i]) and not any(one.passes for one in judged[i])

        while again := list(filter(needs_another, again)):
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

    def _harmless(self, proposed: list[list[Candidate]]) -> list[list[Candidate]]:
        """A remark spells out what its line is about, so the guard may see in it what it missed in the line."""
        texts = [candidate.text for candidates in proposed for candidate in candidates]
        is_harmful = dict(zip(texts, are_off_limits(texts, str(self.proposer.model.device)), strict=True))
        return [[c for c in candidates if not is_harmful[c.text]] for candidates in proposed]

    def _judged(self, parts: Sequence[Part], proposed: list[list[Candidate]]) -> list[list[Judged]]:
        pairs = [(part, c) for part, candidates in zip(parts, proposed, strict=True) for c in candidates]
        opinions = self._opinions([(part, candidate.text) for part, candidate in pairs])
        judged = (self._judge(*pair, opinion) for pair, opinion in zip(pairs, opinions, strict=True))
        return [list(islice(judged, len(candidates))) for candidates in proposed]

    def _judge(self, part: Part, candidate: Candidate, opinion: Opinion) -> Judged:
        """The referee knows few kinds of remark, so for one of those the model's own confidence counts too."""
        judged = Judged(candidate, opinion, is_remark=self._has_ideas and only_adds(part.text, candidate.text))
        is_right = opinion.right >= RIGHT[self._to]
        if judged.is_remark:  # but it could mock a warning, so near one the referee must agree
            is_right = judged.merit >= LEAST_MERIT and (is_right or not part.is_delicate)
        return judged._replace(passes=is_right and opinion.keeps_facts >= KEEPS_FACTS)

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
        passed = [one.candidate for one in judged if one.passes]
        first_pass = any(one.passes for one in judged[:TRIES])
        if not self._is_forced:
            return passed if first_pass else []
        if not first_pass and judged:
            choices = judged[: 1 if self._has_ideas else TRIES]  # ideas are in order already
            passed.insert(0, max(choices, key=lambda one: one.opinion.right + one.opinion.keeps_facts).candidate)
        return passed + [one.candidate for one in judged if one.candidate not in passed]
