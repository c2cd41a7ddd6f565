"""What a search asks of a rewriter, whichever engine runs it.

Shapes: B rows, S source tokens, K symbols.
"""

from collections.abc import Sequence
from typing import Any, Protocol

from typing_extensions import Self

from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.notation import Flags, Notation, Words
from fairseq_irony.tokens.pieces import Pieces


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
    notation: Notation

    ends_to_keep = False  # whether it writes edits, so that "no change" is one decision: </s> as the first token
    backbone: str | None = None  # the pretrained model that it needs beside its checkpoint
    word_reward = 0.0  # nats for each word of a rewrite, up to its source's length, when the likeliest are ranked
    word_symbols: frozenset[int] = frozenset()  # those that hold a letter, if it recasts sentences under a referee
    runs_on_one_core = False  # so that several batches should run at once

    def begin(self, sources: Sequence[Words], to: int, protected: Flags) -> Prefixes:
        """The decoder before its first token."""
        raise NotImplementedError

    def lprobs_of(self, examples: Sequence[tuple[Words, Words]], to: int) -> list[float]:
        """For each source and rewrite, the log-probability that the model writes just that."""
        raise NotImplementedError
