"""Cutting a text's tokens into passages that an encoder can take, and batching them."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Tokens = list[int]
PADDING, CONTEXT = -2, -1  # in place of a sentence's number: a token that is not read, and one that is not judged


class Passage(NamedTuple):
    tokens: Tokens
    sentences: list[int]  # for each token, the number of its sentence in this passage, or CONTEXT
    first: int = 0  # the number, in the whole text, of this passage's sentence 0

    @property
    def judged(self) -> range:
        """The numbers, in the whole text, of the sentences that this passage judges."""
        return range(self.first, self.first + max(self.sentences) + 1)


class Cutter(NamedTuple):
    opening: Tokens  # the special tokens around each passage
    closing: Tokens
    size: int  # the most tokens that a passage judges
    context: int = 0  # and how many it reads on either side of them

    def evenly(self, tokens: Tokens) -> list[Passage]:
        """As few passages as will hold the tokens, all of about one size. They judge no sentence."""
        size = math.ceil(len(tokens) / math.ceil(len(tokens) / self.size)) if tokens else 1
        windows = (self.opening + tokens[i : i + size] + self.closing for i in range(0, len(tokens) or 1, size))
        return [Passage(window, [CONTEXT] * len(window)) for window in windows]

    def by_sentence(self, sentences: Sequence[Tokens]) -> list[Passage]:
        """Passages that judge each token once. Each ends with a sentence, unless that is longer than a passage."""
        tokens = list(chain.from_iterable(sentences))
        numbers = [number for number, sentence in enumerate(sentences) for _ in sentence]
        passages = []
        for start, end in self._stretches(numbers):
            before = self.opening + tokens[max(0, start - self.context) : start]
            after = tokens[end : end + self.context] + self.closing
            judged = [number - numbers[start] for number in numbers[start:end]]
            marks = [CONTEXT] * len(before) + judged + [CONTEXT] * len(after)
            passages.append(Passage(before + tokens[start:end] + after, marks, numbers[start]))
        return passages or self.evenly([])

    def _stretches(self, numbers: list[int]) -> Iterator[tuple[int, int]]:
        start = 0
        while (most := start + self.size) < len(numbers):
            end = next((end for end in range(most, start, -1) if numbers[end] != numbers[end - 1]), most)
            yield start, end
            start = end
        if numbers:
            yield start, len(numbers)


def batch_passages(
    passages: Sequence[Passage], length: int | None = None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Their tokens and their sentences' numbers, each (B, T). T is `length`, or else that of the longest."""
    lengths = np.array([[len(passage.tokens)] for passage in passages])
    is_token = np.arange(length or lengths.max()) < lengths
    tokens, sentences = np.zeros(is_token.shape, np.int64), np.full(is_token.shape, PADDING, np.int64)
    tokens[is_token] = list(chain.from_iterable(passage.tokens for passage in passages))
    sentences[is_token] = list(chain.from_iterable(passage.sentences for passage in passages))
    return tokens, sentences


def classifier_input(passages: Sequence[Passage]) -> dict[str, NDArray[np.int64]]:
    """A classifier goes by the lengths, so the padding symbol does not matter."""
    tokens, sentences = batch_passages(passages)
    lengths = (sentences != PADDING).sum(axis=1, dtype=np.int64)
    return {"src_tokens": tokens, "src_lengths": lengths, "sentences": sentences}
