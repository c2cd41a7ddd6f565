"""Parts of lines in, their rewrites out, as the model proposes them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from fairseq_irony.decoding.beam import Hypothesis
from fairseq_irony.decoding.chooser import Chooser
from fairseq_irony.decoding.decisions import Part
from fairseq_irony.decoding.ideas import Ideas
from fairseq_irony.decoding.search import Finder, search
from fairseq_irony.text import english
from fairseq_irony.text.edits import Edit
from fairseq_irony.text.settings import Settings
from fairseq_irony.text.splice import splice
from fairseq_irony.text.words import Word, forms, split
from fairseq_irony.tokens.batching import run_batches
from fairseq_irony.tokens.writer import Writer

BATCH_SIZE = 64
BATCH_BEAMS = 320  # hypotheses at once, each of which holds a score for every symbol
BATCH_TOKENS = 16_384  # over all beams, each of which holds its source's states
BACKBONE_TOKENS = 2048  # in their place. flan-t5-base keeps 74 kB for each, and as much for each that it writes
ON_A_GPU = 16  # times as many
CHOICES = 5  # the likeliest rewrites, among which length and style decide
# A rewrite that has lost or swapped a word is unlikely to be turned back into its source.
ROUND_TRIP = 0.5  # the weight of that log-probability
CLOSE = 2.0  # nats behind the best within which it is worth another pass through the model


class Candidate(NamedTuple):
    text: str
    score: float  # natural log-probability


@dataclass(frozen=True)
class Proposer:
    model: Writer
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
            candidates[:CHOICES] = self._ranked(part, candidates[:CHOICES], by_text)
        return [candidates[:count] for candidates in found]

    def _ranked(self, part: Part, candidates: list[Candidate], style_bonuses: dict[str, float]) -> list[Candidate]:
        merits = {one: self._merit(part, one) + style_bonuses[one.text] for one in candidates}
        ranked = sorted(candidates, key=merits.__getitem__, reverse=True)
        close = [one for one in ranked if merits[one] > merits[ranked[0]] - CLOSE]
        if self.settings.round_trip and len(close) > 1:
            returns = [(forms(split(one.text, self.settings.english)), forms(part.words)) for one in close]
            back = dict(zip(close, self.model.lprobs_of(returns, 1 - self.to), strict=True))
            ranked[: len(close)] = sorted(close, key=lambda one: merits[one] + ROUND_TRIP * back[one], reverse=True)
        return ranked

    def _merit(self, part: Part, candidate: Candidate) -> float:
        length = min(len(split(candidate.text)), len(part.words))
        return candidate.score + self.model.word_reward * length

    def _likeliest(self, parts: Sequence[Part], count: int) -> list[list[Candidate]]:
        found: list[list[Candidate]] = [[] for _ in parts]
        # An editor that may drop a question mark breaks real questions with it.
        to = self.settings.styles[self.to] if self.model.word_symbols else ""
        is_fitting = partial(english.is_fitting, to=to) if self.settings.english else None

        def search_batch(batch: list[int]) -> list[list[Hypothesis]]:
            sources = [parts[i].words for i in batch]
            return search(self.model, self.finder, sources, self.to, self.keep_threshold, count, is_fitting)

        for batch, results in run_batches(search_batch, self._batches(parts), self.model.runs_on_one_core):
            for i, hypotheses in zip(batch, results, strict=True):
                text, words = parts[i].text, parts[i].words
                found[i] = [Candidate(edited_text(text, words, h.edits, self.settings), h.score) for h in hypotheses]
                del found[i][count:]
        return found

    def _most_parts(self, length: int) -> int:
        """In a batch of sources of this many tokens."""
        room = 1 if str(self.model.device) == "cpu" else ON_A_GPU
        tokens = BACKBONE_TOKENS if self.model.backbone else BATCH_TOKENS
        beams = room * min(BATCH_BEAMS, tokens // length)
        return min(room * BATCH_SIZE, beams // self.finder.beam_size)

    def _batches(self, parts: Sequence[Part]) -> Iterator[list[int]]:
        """Indices, by length. In 8 bits a batch holds one padded length, so that a part's result is its own."""
        by_length = defaultdict(list)
        for i, part in enumerate(parts):
            by_length[self.model.notation.padded_length(forms(part.words))].append(i)
        batch: list[int] = []
        for length, group in sorted(by_length.items()):
            most = self._most_parts(length)
            for i in group:
                if batch and (len(batch) >= most or (i == group[0] and self.model.notation.length_step > 1)):
                    yield batch
                    batch = []
                batch.append(i)
        if batch:
            yield batch


def edited_text(text: str, words: list[Word], edits: list[Edit], settings: Settings) -> str:
    """The text as it was typed, with edits of the model's view made in it."""
    return splice(text, words, english.fit(text, words, edits) if settings.english and edits else edits)
