"""The repetition penalty and the length limit, around any of fairseq's search strategies."""

from typing import Any

import torch
from fairseq.search import Sampling, Search
from torch import Tensor

from fairseq_irony.data.vocabulary import Vocabulary


def length_limits(is_token: Tensor) -> Tensor:
    """The most tokens to write for each source, (B,). `is_token`, (B, S), is false on padding."""
    return 2 * is_token.sum(dim=1) + 10


class PenalisedSearch(Search):
    """Lowers the log-probability of a piece that was already written (Zhu et al., section 5.6).

    A piece may come as often as the source has it before the penalty applies, or the second "the"
    of a sentence could not be copied.
    """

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
            times = (written.unsqueeze(-1) == written.unsqueeze(-2)).sum(dim=-1)
            allowed = (written.unsqueeze(-1) == self.src_tokens[sentences][:, None, None]).sum(dim=-1)
            lprobs.scatter_(2, written, lprobs.gather(2, written) - self.repetition_penalty * (times >= allowed))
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
