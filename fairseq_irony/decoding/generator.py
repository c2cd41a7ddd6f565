"""fairseq's generator, for its other ways to search, with a rule for when to stop that suits a sure model."""

from typing import Any

from fairseq.sequence_generator import SequenceGenerator
from torch import Tensor

from fairseq_irony.decoding.beam import HOPELESS, Hypothesis, Reader
from fairseq_irony.decoding.penalty import PenalisedSearch
from fairseq_irony.decoding.prefixes import Prefixes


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

    def find(self, start: Prefixes, read: Reader, count: int) -> list[list[Hypothesis]]:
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
