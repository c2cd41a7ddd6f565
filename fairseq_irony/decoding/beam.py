"""A beam search that spends no step on a hypothesis that cannot win.

fairseq's generator keeps every beam full until a sentence ends. Here a sentence has only as many rows
as it has live hypotheses, which for a sure rewrite is one.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch

from fairseq_irony.decoding.penalty import length_limits
from fairseq_irony.decoding.prefixes import Prefixes
from fairseq_irony.models.stack import MASKED
from fairseq_irony.text.edits import Edit

Reader = Callable[[int, list[int]], list[Edit] | None]  # a sentence's index and tokens -> edits, or None to reject
HOPELESS = MASKED / 10  # a score that holds a masked symbol


class Hypothesis(NamedTuple):
    edits: list[Edit]
    score: float  # natural log-probability, with the search's penalties


class _Open(NamedTuple):
    score: float
    sentence: int
    tokens: list[int]
    row: int  # of its parent


@dataclass(frozen=True)
class Beam:
    beam_size: int
    repetition_penalty: float
    margin: float  # nats behind a sentence's best hypothesis at which one is dropped, if only the best is wanted
    samples = False

    def find(self, start: Prefixes, read: Reader, count: int) -> list[list[Hypothesis]]:
        """For each sentence, the hypotheses that `read` accepts, best first: `count` of them if possible."""
        margin = self.margin if count == 1 else math.inf
        found = self._search(start, read, count, margin)
        if margin < math.inf and (left := [i for i, hypotheses in enumerate(found) if not hypotheses]):
            again = self._search(start.select(left), lambda row, tokens: read(left[row], tokens), count, math.inf)
            for i, hypotheses in zip(left, again, strict=True):
                found[i] = hypotheses
        return found

    def _search(self, prefixes: Prefixes, read: Reader, count: int, margin: float) -> list[list[Hypothesis]]:
        eos, sources = prefixes.model.vocabulary.eos(), prefixes.encoder_out["src_tokens"].tolist()
        limits = length_limits(~prefixes.encoder_out["padding"]).tolist()
        found: list[list[Hypothesis]] = [[] for _ in sources]
        live = [_Open(0.0, sentence, [], sentence) for sentence in range(len(sources))]
        while live:
            options, live = self._extensions(prefixes, live, sources, margin), []
            for sentence, ranked in options.items():
                ended = found[sentence]
                for option in ranked[: self.beam_size]:
                    edits = read(sentence, option.tokens[:-1]) if option.tokens[-1] == eos else None
                    if edits is not None and all(edits != other.edits for other in ended):
                        ended.append(Hypothesis(edits, option.score))
                ended.sort(key=lambda hypothesis: -hypothesis.score)
                floor = max(ranked[0].score - margin, ended[count - 1].score if len(ended) >= count else HOPELESS)
                going = [o for o in ranked if o.score > floor and o.tokens[-1] != eos][: self.beam_size]
                live += going if len(ranked[0].tokens) < limits[sentence] else []
            if live:
                prefixes = prefixes.select([option.row for option in live])
                prefixes = prefixes.advance([option.tokens[-1] for option in live])
        return found

    def _extensions(
        self, prefixes: Prefixes, live: list[_Open], sources: list[list[int]], margin: float
    ) -> dict[int, list[_Open]]:
        """For each sentence, its hypotheses with one more token, best first. None may end before its first."""
        values, columns = torch.topk(prefixes.lprobs, min(self.beam_size + 1, prefixes.lprobs.size(1)))
        eos, options = prefixes.model.vocabulary.eos(), defaultdict(list)
        rows = zip(live, values.tolist(), prefixes.model.decoder.symbols[columns].tolist(), strict=True)
        for row, ((score, sentence, tokens, _), lprobs, symbols) in enumerate(rows):
            floor = HOPELESS
            for lprob, symbol in zip(lprobs, symbols, strict=True):
                if lprob > floor and (tokens or symbol != eos):
                    repeats = tokens.count(symbol) >= max(1, sources[sentence].count(symbol))
                    lprob -= self.repetition_penalty * repeats
                    options[sentence].append(_Open(score + lprob, sentence, [*tokens, symbol], row))
                    floor = max(floor, lprob - margin)
        return {sentence: sorted(ranked, key=lambda option: -option.score) for sentence, ranked in options.items()}
