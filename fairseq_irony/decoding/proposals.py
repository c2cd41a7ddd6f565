"""Parts of lines in, their rewrites out: what the model proposes, and what the referee lets through."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from fairseq_irony.decoding.chooser import Chooser
from fairseq_irony.decoding.decisions import Part
from fairseq_irony.decoding.ideas import Ideas
from fairseq_irony.decoding.referee import bundled_referee
from fairseq_irony.decoding.search import Finder, search
from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.models.referee import Opinion
from fairseq_irony.text import english
from fairseq_irony.text.cautions import drops_a_caution, only_adds
from fairseq_irony.text.edits import Edit
from fairseq_irony.text.settings import Settings
from fairseq_irony.text.splice import splice
from fairseq_irony.text.taste import knows_edits, knows_line
from fairseq_irony.text.words import Word, forms, split

BATCH_SIZE = 64
BATCH_BEAMS = 320  # hypotheses at once, each of which holds a score for every symbol
BATCH_TOKENS = 16_384  # over all beams, each of which holds its source's states
ON_A_GPU = 4  # times as many
CHOICES = 5  # the likeliest rewrites, among which length and style decide
TRIES = 4  # rewrites that the referee may turn down before a part stays
RIGHT = {"literal": 0.7, "ironic": 0.85}  # by target style: its probability from which a rewrite is let through
KEEPS_FACTS = 0.8


class Candidate(NamedTuple):
    text: str
    score: float  # natural log-probability


@dataclass(frozen=True)
class Proposer:
    model: DualModel
    finder: Finder
    settings: Settings
    to: int
    keep_threshold: float | None  # the P(no edit) above which a part stays; with None, every part must change
    chooser: Chooser | None = None

    def propose(self, parts: Sequence[Part], count: int) -> list[list[Candidate]]:
        """For each part, one to `count` rewrites, best first."""
        if self.finder.samples or isinstance(self.finder, Ideas) or not (self.chooser or self.model.word_reward):
            return self._likeliest(parts, count)
        found = self._likeliest(parts, max(count, CHOICES))
        texts = [candidate.text for candidates in found for candidate in candidates[:CHOICES]]
        bonuses = self.chooser.bonuses(texts, self.settings.styles[self.to]) if self.chooser else [0.0] * len(texts)
        by_text = dict(zip(texts, bonuses, strict=True))
        for part, candidates in zip(parts, found, strict=True):
            candidates[:CHOICES] = sorted(candidates[:CHOICES], key=partial(self._merit, part, by_text), reverse=True)
        return [candidates[:count] for candidates in found]

    def _merit(self, part: Part, style_bonuses: dict[str, float], candidate: Candidate) -> float:
        length = min(len(split(candidate.text)), len(part.words))
        return candidate.score + self.model.word_reward * length + style_bonuses[candidate.text]

    def _likeliest(self, parts: Sequence[Part], count: int) -> list[list[Candidate]]:
        found: list[list[Candidate]] = [[] for _ in parts]
        is_fitting = partial(english.is_fitting, to=self.settings.styles[self.to]) if self.settings.english else None
        for batch in self._batches(parts):
            sources = [parts[i].words for i in batch]
            results = search(self.model, self.finder, sources, self.to, self.keep_threshold, count, is_fitting)
            for i, hypotheses in zip(batch, results, strict=True):
                text, words = parts[i].text, parts[i].words
                found[i] = [Candidate(edited_text(text, words, h.edits, self.settings), h.score) for h in hypotheses]
                del found[i][count:]
        return found

    def vetted(self, parts: Sequence[Part], count: int) -> list[list[Candidate]]:
        """Those that the referee lets through, or else the part as it is. When forced, the others follow them."""
        judged = self._judged(parts, count)
        # Most parts pass at once, and a search for one rewrite is much the faster.
        again = [i for i, found in enumerate(judged) if found and not self._passes(found[0][1]) and count < TRIES]
        for i, found in zip(again, self._judged([parts[i] for i in again], TRIES), strict=True):
            judged[i] = found
        ranked = (self._ranked(found)[:count] for found in judged)
        return [candidates or [Candidate(part.text, 0.0)] for part, candidates in zip(parts, ranked, strict=True)]

    def _judged(self, parts: Sequence[Part], count: int) -> list[list[tuple[Candidate, Opinion]]]:
        """Nothing for a part that the model itself would leave."""
        proposed = zip(parts, self.propose(parts, count), strict=True)
        changed = [[] if candidates[0].text == part.text else candidates for part, candidates in proposed]
        pairs = [(part, c.text) for part, candidates in zip(parts, changed, strict=True) for c in candidates]
        opinions = self._opinions(pairs)
        return [list(zip(candidates, islice(opinions, len(candidates)), strict=True)) for candidates in changed]

    def _opinions(self, rewrites: list[tuple[Part, str]]) -> Iterator[Opinion]:
        to = self.settings.styles[self.to]
        opinions = bundled_referee(self.model.device).vet([(part.text, text) for part, text in rewrites], to)
        for (part, text), opinion in zip(rewrites, opinions, strict=True):
            is_unsafe = to == "ironic" and self._may_reverse_a_warning(part, text)
            yield opinion._replace(right=0, keeps_facts=0) if is_unsafe else self._to_taste(part, text, opinion)

    def _to_taste(self, part: Part, rewrite: str, opinion: Opinion) -> Opinion:
        """The user's pairs say which edits are right. Whether another line's facts survive is still the referee's."""
        taste, source = self.settings.taste, forms(part.words)
        if knows_line(taste, source, self.to):
            return opinion._replace(right=1, keeps_facts=1)
        is_taught = taste and knows_edits(taste, source, forms(split(rewrite, self.settings.english)), self.to)
        return opinion._replace(right=1) if is_taught else opinion

    def _may_reverse_a_warning(self, part: Part, rewrite: str) -> bool:
        """Irony says the opposite of what is meant. Said of a warning, that is wrong however well it reads."""
        if part.is_delicate:
            return not only_adds(part.text, rewrite)
        is_forced = self.keep_threshold is None
        return not is_forced and drops_a_caution(part.text, rewrite)

    def _ranked(self, judged: list[tuple[Candidate, Opinion]]) -> list[Candidate]:
        """The first TRIES alone decide what comes first, so that asking for more does not change it."""
        passed = [candidate for candidate, opinion in judged if self._passes(opinion)]
        first_pass = any(self._passes(opinion) for _, opinion in judged[:TRIES])
        if self.keep_threshold is not None:
            return passed if first_pass else []
        if not first_pass and judged:
            best, _ = max(judged[:TRIES], key=lambda pair: pair[1].right + pair[1].keeps_facts)
            passed.insert(0, best)
        return passed + [candidate for candidate, _ in judged if candidate not in passed]

    def _passes(self, opinion: Opinion) -> bool:
        return opinion.right >= RIGHT[self.settings.styles[self.to]] and opinion.keeps_facts >= KEEPS_FACTS

    def _batches(self, parts: Sequence[Part]) -> Iterator[list[int]]:
        """Indices, by length. In 8 bits a batch holds one padded length, so that a part's result is its own."""
        by_length = defaultdict(list)
        for i, part in enumerate(parts):
            by_length[self.model.padded_length(forms(part.words))].append(i)
        batch: list[int] = []
        for length, group in sorted(by_length.items()):
            beams = min(BATCH_BEAMS, BATCH_TOKENS // length)
            most = min(BATCH_SIZE, beams // self.finder.beam_size) * (
                1 if self.model.device.type == "cpu" else ON_A_GPU
            )
            for i in group:
                if batch and (len(batch) >= most or (i == group[0] and self.model.length_step > 1)):
                    yield batch
                    batch = []
                batch.append(i)
        if batch:
            yield batch


def edited_text(text: str, words: list[Word], edits: list[Edit], settings: Settings) -> str:
    """The text as it was typed, with edits of the model's view made in it."""
    return splice(text, words, english.fit(text, words, edits) if settings.english and edits else edits)
