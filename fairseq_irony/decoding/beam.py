"""A beam search that spends no step on a hypothesis that cannot win.

fairseq's generator keeps every beam full until a sentence ends. Here a sentence has only as many rows
as it has live hypotheses, which for a sure rewrite is one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fairseq_irony.decoding.penalty import length_limits, repeats
from fairseq_irony.text.edits import Edit
from fairseq_irony.tokens.arrays import MASKED, Array
from fairseq_irony.tokens.pieces import EOS
from fairseq_irony.tokens.writer import Prefixes

Reader = Callable[[int, list[int]], list[Edit] | None]  # a sentence's index and tokens -> edits, or None to reject
BEAM_SIZE = 5  # as in fairseq
HOPELESS = MASKED / 10  # a score that holds a masked symbol


class Hypothesis(NamedTuple):
    edits: list[Edit]
    score: float  # natural log-probability, with the search's penalties


class _Path(NamedTuple):
    """A hypothesis in the making."""

    score: float
    sentence: int
    tokens: list[int]
    parent_row: int  # the decoder's row that holds all its tokens but the last


@dataclass
class _Ended:
    """One sentence's finished hypotheses, best first."""

    wanted: int
    hypotheses: list[Hypothesis] = field(default_factory=list)

    def add(self, edits: list[Edit] | None, score: float) -> None:
        if edits is not None and all(edits != other.edits for other in self.hypotheses):
            self.hypotheses.append(Hypothesis(edits, score))
            self.hypotheses.sort(key=lambda hypothesis: -hypothesis.score)

    def score_to_beat(self) -> float:
        """A path's score only falls, so one below this will never be among those wanted."""
        return self.hypotheses[self.wanted - 1].score if len(self.hypotheses) >= self.wanted else HOPELESS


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
        unanswered = [sentence for sentence, hypotheses in enumerate(found) if not hypotheses]
        if unanswered and margin < math.inf:  # `read` rejected all within the margin, so look beyond it

            def read_unanswered(row: int, tokens: list[int]) -> list[Edit] | None:
                return read(unanswered[row], tokens)

            again = self._search(start.select(unanswered), read_unanswered, count, math.inf)
            for sentence, hypotheses in zip(unanswered, again, strict=True):
                found[sentence] = hypotheses
        return found

    def _search(self, prefixes: Prefixes, read: Reader, count: int, margin: float) -> list[list[Hypothesis]]:
        sources = prefixes.sources
        limits = length_limits(sources).tolist()
        ended = [_Ended(count) for _ in limits]
        live = [_Path(0.0, sentence, [], sentence) for sentence in range(len(limits))]  # one for each row of `prefixes`
        while live:
            extended = self._extend(live, *self._next_tokens(prefixes, live, sources), margin)
            live = []
            for sentence, ranked in extended.items():
                for path in ranked[: self.beam_size]:
                    if path.tokens[-1] == EOS:
                        ended[sentence].add(read(sentence, path.tokens[:-1]), path.score)

                best = ranked[0]
                if len(best.tokens) < limits[sentence]:
                    floor = max(best.score - margin, ended[sentence].score_to_beat())
                    promising = [path for path in ranked if path.score > floor and path.tokens[-1] != EOS]
                    live += promising[: self.beam_size]
            if live:
                prefixes = prefixes.select([path.parent_row for path in live])
                prefixes = prefixes.advance([path.tokens[-1] for path in live])
        return [sentence.hypotheses for sentence in ended]

    def _extend(
        self, live: list[_Path], next_symbols: list[list[int]], next_lprobs: list[list[float]], margin: float
    ) -> dict[int, list[_Path]]:
        """For each sentence, its paths with one more token, best first."""
        extended: dict[int, list[_Path]] = {}
        for row, (path, symbols, lprobs) in enumerate(zip(live, next_symbols, next_lprobs, strict=True)):
            floor = HOPELESS
            for symbol, lprob in zip(symbols, lprobs, strict=True):
                ends_empty = symbol == EOS and not path.tokens  # whether to change at all is decided before the search
                if lprob > floor and not ends_empty:
                    longer = _Path(path.score + lprob, path.sentence, [*path.tokens, symbol], row)
                    extended.setdefault(path.sentence, []).append(longer)
                    floor = max(floor, lprob - margin)
        return {sentence: sorted(paths, key=lambda path: -path.score) for sentence, paths in extended.items()}

    def _next_tokens(
        self, prefixes: Prefixes, live: list[_Path], sources: Array
    ) -> tuple[list[list[int]], list[list[float]]]:
        """Each row's likeliest symbols, and their log-probabilities after the penalty."""
        symbols, lprobs = prefixes.likeliest(self.beam_size + 1)  # one of them may be </s>
        written = np.array([path.tokens for path in live])
        repeated = repeats(symbols, written, sources[[path.sentence for path in live]])
        return symbols.tolist(), (lprobs - self.repetition_penalty * repeated).tolist()
