"""How a rewriter's sources and rewrites are written in tokens. It holds no weights, so a data loader can use it.

Shapes: B rows, S source tokens, G word gaps.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, chain, takewhile

import numpy as np

from fairseq_irony.text.edits import Edit, diff, permitted
from fairseq_irony.text.words import PLACEHOLDERS, is_plain
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.pieces import BOS, EOS, PAD, Pieces

Words = Sequence[str]
Flags = Sequence[Sequence[bool]]  # one for each word of each source
FILLERS = {"src_tokens": PAD, "gaps": 0, "protected": True}  # what each of a source's arrays is padded with


class Notation:
    """The decoder writes the whole sentence."""

    def __init__(self, vocabulary: Pieces, writable: str, length_step: int = 1) -> None:
        """`writable` is the setting of that name. Sources are padded to a multiple of `length_step`."""
        self.vocabulary, self.length_step = vocabulary, length_step
        self.may_write = frozenset(filter(is_plain, writable.split())).__contains__ if writable else is_plain

    def source_arrays(self, sources: Sequence[Words], protected: Flags | None = None) -> dict[str, Array]:
        """What the encoder reads. Unless `protected` says otherwise, the placeholders are protected."""
        pieces = [list(map(self.vocabulary.encode_word, source)) for source in sources]
        protected = protected or [[word in PLACEHOLDERS for word in source] for source in sources]
        rows: dict[str, Sequence[Sequence[int]]] = {
            "src_tokens": [[BOS, *chain.from_iterable(words), EOS] for words in pieces],  # (B, S)
            # (B, G): the position of the token after each word gap, and 0 past the sentence
            "gaps": [list(accumulate(map(len, words), initial=1)) for words in pieces],
            # (B, G): whether the word after each gap must stay; true from the last gap on
            "protected": [[*row, True] for row in protected],
        }
        return {name: padded(rows[name], filler, self.length_step) for name, filler in FILLERS.items()}

    def padded_length(self, source: Words) -> int:
        length = 2 + sum(map(len, map(self.vocabulary.encode_word, source)))
        return math.ceil(length / self.length_step) * self.length_step

    def target_tokens(self, source: Words, rewrite: Words) -> list[int]:
        """What the decoder writes to turn `source` into `rewrite`, with the closing </s>."""
        return [*chain.from_iterable(map(self.vocabulary.encode_word, rewrite)), EOS]

    def targets(self, examples: Sequence[tuple[Words, Words]]) -> Array:
        return padded([self.target_tokens(*example) for example in examples], PAD)

    def read_tokens(self, source: Words, tokens: Sequence[int]) -> list[Edit]:
        """The edits that the decoder's output stands for."""
        return diff(source, self.vocabulary.decode_words(tokens))

    def edits(self, source: Words, tokens: Sequence[int], protected: Sequence[bool]) -> list[Edit]:
        """Those of the output's edits that may be made. Every rewrite passes through here."""
        return permitted(self.read_tokens(source, tokens), protected, self.may_write)


class EditNotation(Notation):
    """The decoder writes only the edits, as in: <from 1> <to 2> love </s>"""

    def target_tokens(self, source: Words, rewrite: Words) -> list[int]:
        vocabulary = self.vocabulary
        tokens = []
        for edit in permitted(diff(source, rewrite), [word in PLACEHOLDERS for word in source], self.may_write):
            tokens += [vocabulary.first_from + edit.start, vocabulary.first_to + edit.end]
            tokens += [token for word in edit.words for token in vocabulary.encode_word(word)]
        return [*tokens, EOS]

    def read_tokens(self, source: Words, tokens: Sequence[int]) -> list[Edit]:
        vocabulary = self.vocabulary
        edits = []
        for i, token in enumerate(tokens):
            if token >= vocabulary.first_to:
                start, end = tokens[i - 1] - vocabulary.first_from, token - vocabulary.first_to
                words = vocabulary.decode_words(takewhile(lambda t: t < vocabulary.first_from, tokens[i + 1 :]))
                # A word that the edit writes again is not edited, and so keeps its typed form.
                edits += [Edit(start + e.start, start + e.end, e.words) for e in diff(source[start:end], words)]
        return edits


def padded(rows: Sequence[Sequence[int]], filler: int, step: int = 1) -> Array:
    """To a width that is a multiple of `step`."""
    width = math.ceil(max(map(len, rows)) / step) * step
    return np.array([[*row, *[filler] * (width - len(row))] for row in rows], bool if filler is True else np.int64)
