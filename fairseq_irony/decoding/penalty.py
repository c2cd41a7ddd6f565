"""The repetition penalty and the length limit of every search, and their form for fairseq's strategies."""

from typing import Any

import torch
from fairseq.search import Sampling, Search
from torch import Tensor

from fairseq_irony.data.vocabulary import Vocabulary


def length_limits(is_token: Tensor) -> Tensor:
    """The most tokens to write for each source, (B,). `is_token`, (B, S), is false on padding."""
    return 2 * is_token.sum(dim=1) + 10


def repeats(candidates: Tensor, written: Tensor, sources: Tensor) -> Tensor:
    """Which `candidates` for the next token, (..., K), the repetition penalty falls on (Zhu et al., section 5.6).

    Those that are in `written`, (..., T), already. But a piece may come as often as its source, (..., S), has it,
    or the second "the" of a sentence could not be copied.
    """

    def times_in(tokens: Tensor) -> Tensor:
        return (candidates.unsqueeze(-1) == tokens.unsqueeze(-2)).sum(dim=-1)

    return times_in(written) >= times_in(sources).clamp(min=1)


class PenalisedSearch(Search):
    """Any of fairseq's search strategies, with the penalty and the limit."""

    def __init__(self, inner: Search, vocabulary: Vocabulary, repetition_penalty: float) -> None:
        super().__init__(vocabulary)
        self.inner, self.repetition_penalty = inner, repetition_penalty
        self.samples = isinstance(inner, Sampling)

    def begin(self, src_tokens: Tensor) -> Tensor:
        """Take the next batch, (B, S). Returns each sentence's limit, which no other sentence affects."""
        self.src_tokens = src_tokens
        self.limits = length_limits(src_tokens.ne(self.pad))
        return self.limits

    def step(self, step: int, lprobs: Tensor, scores: Tensor, prefix: Tensor, sentences: Tensor) -> Any:
        """`lprobs` is (B, beam, V), `prefix` (B * beam, step + 1), and `sentences` (B,) those still open."""
        if step and self.repetition_penalty:
            written = prefix[:, 1:].reshape(len(lprobs), -1, step)  # (B, beam, step)
            penalties = self.repetition_penalty * repeats(written, written, self.src_tokens[sentences].unsqueeze(1))
            lprobs.scatter_(2, written, lprobs.gather(2, written) - penalties)
        if self.samples and not step:
            lprobs = lprobs.log_softmax(dim=-1)  # with </s> forbidden, the rest can be too small to draw from
        if (over := self.limits[sentences] <= step).any():
            lprobs[over] = -torch.inf
            lprobs[over, :, self.eos] = 0
        self._candidates = self.inner.step(step, lprobs, scores, prefix, sentences)
        return self._candidates

    def best_open(self) -> Tensor:
        """The best score, (B,), among the last step's candidates that go on."""
        scores, tokens, _ = self._candidates
        best: Tensor = scores.masked_fill(tokens == self.eos, -torch.inf).amax(dim=1)
        return best
