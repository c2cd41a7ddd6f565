"""What a search asks of a rewriter, whichever engine runs it.

Shapes: B rows, S source tokens, G word gaps, K symbols.
"""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, takewhile
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from fairseq_irony.text.edits import Edit, diff, permitted
from fairseq_irony.text.words import PLACEHOLDERS, is_plain
from fairseq_irony.tokens.pieces import BOS, EOS, PAD, Pieces

MASKED = -1e4  # the logit of a symbol that is not legal. With -inf, a beam that has no legal one would turn into NaN
Words = Sequence[str]
Flags = Sequence[Sequence[bool]]  # one for each word of each source
Array = NDArray[Any]


class Prefixes(Protocol):
    """A decoder's progress through a batch of prefixes, one token at a time."""

    @property
    def sources(self) -> Array:
        """(B, S), with padding."""

    def advance(self, tokens: Sequence[int]) -> Self:
        """With one more token in each row."""

    def select(self, rows: list[int]) -> Self:
        """These rows, in this order. One may come several times."""

    def likeliest(self, count: int) -> tuple[Array, Array]:
        """Each row's likeliest next symbols, best first, and their log-probabilities. Both are (B, K)."""

    def end_lprobs(self) -> list[float]:
        """Each row's log-probability of </s>."""


class Writer:
    vocabulary: Pieces
    device: Any  # torch's, or its name
    may_write: Callable[[str], bool]

    ends_to_keep = False  # whether it writes edits, so that "no change" is one decision: </s> as the first token
    backbone: str | None = None  # the pretrained model that it needs beside its checkpoint
    word_reward = 0.0  # nats for each word of a rewrite, up to its source's length, when the likeliest are ranked
    word_symbols: frozenset[int] = frozenset()  # those that hold a letter, if it recasts sentences under a referee
    length_step = 1  # sources are padded to a multiple of this. Above 1, a batch holds only one padded length
    runs_on_one_core = False  # so that several batches should run at once

    def begin(self, sources: Sequence[Words], to: int, protected: Flags) -> Prefixes:
        """The decoder before its first token."""
        raise NotImplementedError

    def source_arrays(self, sources: Sequence[Words], protected: Flags | None = None) -> dict[str, Array]:
        """What the encoder reads. Unless `protected` says otherwise, the placeholders are protected."""
        pieces = [list(map(self.vocabulary.encode_word, source)) for source in sources]
        tokens = [[BOS, *chain.from_iterable(words), EOS] for words in pieces]
        protected = protected or [[word in PLACEHOLDERS for word in source] for source in sources]
        return {
            "src_tokens": padded(tokens, PAD, self.length_step),  # (B, S)
            # (B, G): the position of the token after each word gap, and 0 past the sentence
            "gaps": padded([list(accumulate(map(len, words), initial=1)) for words in pieces], 0),
            # (B, G): whether the word after each gap must stay; true from the last gap on
            "protected": padded([[*row, True] for row in protected], True),
        }

    def padded_length(self, source: Words) -> int:
        length = 2 + sum(map(len, map(self.vocabulary.encode_word, source)))
        return math.ceil(length / self.length_step) * self.length_step

    def read_tokens(self, source: Words, tokens: Sequence[int]) -> list[Edit]:
        """The edits that the decoder's output stands for."""
        vocabulary = self.vocabulary
        if not self.ends_to_keep:
            return diff(source, vocabulary.decode_words(tokens))
        edits = []
        for i, token in enumerate(tokens):
            if token >= vocabulary.first_to:
                start, end = tokens[i - 1] - vocabulary.first_from, token - vocabulary.first_to
                words = vocabulary.decode_words(takewhile(lambda t: t < vocabulary.first_from, tokens[i + 1 :]))
                # A word that the edit writes again is not edited, and so keeps its typed form.
                edits += [Edit(start + e.start, start + e.end, e.words) for e in diff(source[start:end], words)]
        return edits

    def edits(self, source: Words, tokens: Sequence[int], protected: Sequence[bool]) -> list[Edit]:
        """Those of the output's edits that may be made. Every rewrite passes through here."""
        return permitted(self.read_tokens(source, tokens), protected, self.may_write)


def word_test(writable: str) -> Callable[[str], bool]:
    """Whether a word may be brought in. `writable` is the setting of that name."""
    return frozenset(filter(is_plain, writable.split())).__contains__ if writable else is_plain


def padded(rows: Sequence[Sequence[int]], filler: int, step: int = 1) -> Array:
    """To a width that is a multiple of `step`."""
    width = math.ceil(max(map(len, rows)) / step) * step
    return np.array([[*row, *[filler] * (width - len(row))] for row in rows], bool if filler is True else np.int64)
