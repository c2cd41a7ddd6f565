"""fairseq's generator, for its other ways to search, with a rule for when to stop that suits a sure model."""

from typing import Any

import torch
from fairseq.search import Sampling, Search
from fairseq.sequence_generator import SequenceGenerator
from torch import Tensor

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.decoding.beam import HOPELESS, Hypothesis, Reader
from fairseq_irony.decoding.penalty import length_limits, repeats
from fairseq_irony.models.prefixes import TorchPrefixes


class PenalisedSearch(Search):
    """Any of fairseq's search strategies, with the penalty and the limit."""

    def __init__(self, inner: Search, vocabulary: Vocabulary, repetition_penalty: float) -> None:
        super().__init__(vocabulary)
        self.inner, self.repetition_penalty = inner, repetition_penalty
        self.samples = isinstance(inner, Sampling)

    def begin(self, src_tokens: Tensor) -> Tensor:
        """Take the next batch, (B, S). Returns each sentence's limit, which no other sentence affects."""
        self.src_tokens = src_tokens
        limits: Tensor = length_limits(src_tokens)
        self.limits = limits
        return limits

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


class EditGenerator(SequenceGenerator):
    """Searches until no open beam can beat the hypotheses that have ended.

    The stock generator stops once any `beam` hypotheses have ended. When one rewrite has nearly
    all the probability, short worthless ones fill that quota first, and the right one is lost.
    """

    def __init__(self, *args: Any, repetition_penalty: float = 0.0, **options: Any) -> None:
        super().__init__(*args, **options)
        self.search: PenalisedSearch = PenalisedSearch(self.search, self.tgt_dict, repetition_penalty)
        self.vocab_size = len(self.model.single_model.decoder.columns)  # a backbone's symbols are not the task's
        self.min_len = 1  # for the editor, at least one edit
        self.samples = self.search.samples

    @torch.inference_mode()
    def find(self, start: TorchPrefixes, read: Reader, count: int) -> list[list[Hypothesis]]:
        """For each sentence, the hypotheses that `read` accepts, best first: `count` of them if possible."""
        self._read, self._count = read, count
        net_input = {"src_tokens": start.encoder_out["src_tokens"]}
        self.model.forward_encoder = lambda _: [start.encoder_out]  # it has run already
        self._limits = self.search.begin(net_input["src_tokens"]).tolist()
        self._ended = [0] * len(self._limits)
        self._found: list[list[tuple[Hypothesis, float]]] = [[] for _ in self._limits]  # with unnormalised scores
        self.max_len_b = max(self._limits)
        self._generate({"net_input": net_input})
        return [sorted((hypothesis for hypothesis, _ in found), key=lambda h: -h.score) for found in self._found]

    def finalize_hypos(
        self, step: int, beams: Tensor, sums: Tensor, tokens: Tensor, _: Any, __: Any, finished: list[bool], *___: Any
    ) -> list[int]:
        """Take the `beams` that end at this step. Returns the batch's rows that need no more search."""
        sentences = [sentence for sentence, done in enumerate(finished) if not done]
        length = (step + 1) ** self.len_penalty if self.normalize_scores else 1
        for beam, total, written in zip(
            beams.tolist(), sums.tolist(), tokens[beams, 1 : step + 1].tolist(), strict=True
        ):
            sentence = sentences[beam // self.beam_size]
            self._ended[sentence] += 1
            if step >= self._limits[sentence] or total < HOPELESS:
                continue  # cut short, or holding a masked symbol
            edits, found = self._read(sentence, written), self._found[sentence]
            if edits is not None and (self.search.samples or all(edits != other.edits for other, _ in found)):
                found.append((Hypothesis(edits, total / length), total))

        # Only rows that ended a beam are judged, so that the rest of the batch has no say.
        ending = sorted(set((beams // self.beam_size).tolist()))
        best_open = self.search.best_open().tolist()
        rows = [row for row in ending if self._is_done(sentences[row], step, best_open[row])]
        for row in rows:
            finished[sentences[row]] = True
        return rows

    def _is_done(self, sentence: int, step: int, best_open: float) -> bool:
        if step >= self._limits[sentence]:
            return True
        if self.search.samples or self.beam_size == 1:
            return bool(self._ended[sentence] >= self.beam_size)
        return sum(total >= best_open for _, total in self._found[sentence]) >= self._count
