"""A search for rewrites that say different things, where a beam would give one thing in several spellings.

An idea is named by the first word that a rewrite brings in, such as "thanks", "who" or "at". The search finds the
likeliest such openings, and follows each greedily to its end. Ideas compete only until they open, so one that comes
before the source is not pushed out by one that comes after it, and has yet to pay for its words.

Dozens of openings suit most complaints about equally, and the likeliest few would be the same for every line. So each
gets a handicap that is drawn from the line and the opening. A line always gets the same ideas, and a file many.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import NamedTuple

from fairseq_irony.decoding.beam import HOPELESS, Hypothesis, Reader
from fairseq_irony.decoding.penalty import length_limits
from fairseq_irony.tokens.pieces import EOS, PAD
from fairseq_irony.tokens.writer import Prefixes

FEWEST = 8  # ideas that are followed, however few are wanted
_OPENINGS = 48  # the likeliest next symbols that are considered
_MARGIN = 7.0  # nats behind the likeliest opening at which another is dropped


class _Path(NamedTuple):
    tokens: list[int]
    score: float
    idea: int | None  # the symbol of its first new word, once it has one
    standing: float  # its score when the idea opened, less the handicap, and until then its score
    row: int  # the decoder's row that holds all its tokens but the last


@dataclass
class _Sentence:
    source: set[int]
    limit: int  # of tokens
    live: list[_Path]
    ended: list[_Path] = field(default_factory=list)

    @cached_property
    def name(self) -> str:
        """The same in any batch, however it is padded."""
        return repr(sorted(self.source - {PAD}))


@dataclass(frozen=True)
class Ideas:
    beam_size: int
    repetition_penalty: float
    word_symbols: frozenset[int]  # those that hold a letter
    most_handicap: float = 2.0  # nats
    samples = False

    def find(self, start: Prefixes, read: Reader, count: int) -> list[list[Hypothesis]]:
        """For each sentence, the hypotheses that `read` accepts, with the likeliest opening first."""
        sources, limits = start.sources.tolist(), length_limits(start.sources)
        sentences = [
            _Sentence(set(source), limit, [_Path([], 0.0, None, 0.0, row)])
            for row, (source, limit) in enumerate(zip(sources, limits.tolist(), strict=True))
        ]
        prefixes = start
        while True:
            symbols, lprobs = prefixes.likeliest(max(_OPENINGS, self.beam_size + 1))
            rows = enumerate(zip(symbols.tolist(), lprobs.tolist(), strict=True))
            for sentence in sentences:
                longer = [new for path in sentence.live for new in self._extended(sentence, path, *next(rows))]
                self._keep_best(sentence, longer)
            if not (live := [path for sentence in sentences for path in sentence.live]):
                break
            prefixes = prefixes.select([path.row for path in live]).advance([path.tokens[-1] for path in live])

        found = []
        for number, sentence in enumerate(sentences):
            read_out = ((read(number, path.tokens[:-1]), path.score) for path in sentence.ended)
            found.append([Hypothesis(edits, score) for edits, score in read_out if edits is not None])
        return found

    def _extended(
        self, sentence: _Sentence, path: _Path, row: int, likeliest: tuple[list[int], list[float]]
    ) -> Iterator[_Path]:
        """`path` with one more token: the best one if its idea is open, and else each of the likeliest."""
        choices = []
        for symbol, lprob in zip(*likeliest, strict=True):
            is_new = symbol in self.word_symbols and symbol not in sentence.source
            penalty = self.repetition_penalty * (is_new and symbol in path.tokens)
            choices.append((path.score + lprob - penalty, symbol, is_new))
        if path.idea is not None:
            score, symbol, _ = max(choices)
            yield _Path([*path.tokens, symbol], score, path.idea, path.standing, row)
        else:
            for score, symbol, is_new in choices:
                standing = score - self._handicap(sentence, symbol) if is_new else score
                yield _Path([*path.tokens, symbol], score, symbol if is_new else None, standing, row)

    def _handicap(self, sentence: _Sentence, symbol: int) -> float:
        return self.most_handicap * Random(f"{symbol} {sentence.name}").random()

    def _keep_best(self, sentence: _Sentence, longer: list[_Path]) -> None:
        """One path for each idea. One that ends without an idea has only dropped words, and is no rewrite."""
        viable = [
            path
            for path in longer
            if path.score > HOPELESS
            and (path.idea is not None if path.tokens[-1] == EOS else len(path.tokens) < sentence.limit)
        ]
        best: dict[object, _Path] = {}
        for path in sorted(sentence.ended + viable, key=lambda path: -path.standing):
            best.setdefault(tuple(path.tokens) if path.idea is None else path.idea, path)
        kept = list(best.values())[: self.beam_size]
        kept = [path for path in kept if path.standing > kept[0].standing - _MARGIN]
        sentence.ended = [path for path in kept if path.tokens[-1] == EOS]
        sentence.live = [path for path in kept if path.tokens[-1] != EOS]
