"""What the criterion and the search ask of a rewriter, whichever symbols its decoder writes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, chain
from typing import Any

import torch
from fairseq.models import FairseqEncoderDecoderModel
from torch import Tensor

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.models.stack import EncoderOut
from fairseq_irony.text.edits import Edit
from fairseq_irony.text.words import PLACEHOLDERS

Words = Sequence[str]


class DualModel(FairseqEncoderDecoderModel):
    updates = 0

    def set_num_updates(self, num_updates: int) -> None:
        self.updates = num_updates

    @property
    def vocabulary(self) -> Vocabulary:
        vocabulary: Vocabulary = self.encoder.dictionary
        return vocabulary

    @property
    def device(self) -> torch.device:
        device: torch.device = self.encoder.norm.weight.device
        return device

    def target_tokens(self, source: Words, rewrite: Words) -> list[int]:
        """What the decoder writes to turn `source` into `rewrite`, with the closing </s>."""
        raise NotImplementedError

    def read_tokens(self, source: Words, tokens: Sequence[int]) -> list[Edit]:
        """The edits that the decoder's output stands for."""
        raise NotImplementedError

    def keep_probability(self, net_input: dict[str, Any]) -> Tensor | None:
        """P(no change) for each source, (B,), if that is one decision. None leaves it to the search."""
        return None

    def net_input(
        self,
        sources: Sequence[Words],
        source_style: int,
        target_style: int,
        protected: Sequence[Sequence[bool]] | None = None,
    ) -> dict[str, Any]:
        """The encoder's arguments. Unless `protected` says otherwise, the placeholders are protected."""
        vocabulary = self.vocabulary
        pieces = [[vocabulary.encode_word(word) for word in source] for source in sources]
        tokens = [[vocabulary.bos(), *chain.from_iterable(words), vocabulary.eos()] for words in pieces]
        protected = protected or [[word in PLACEHOLDERS for word in source] for source in sources]
        return {
            "src_tokens": self.pad(tokens, vocabulary.pad()),  # (B, S)
            # (B, G): the position of the token after each word gap, and 0 past the sentence
            "gaps": self.pad([list(accumulate(map(len, words), initial=1)) for words in pieces], 0),
            # (B, G): whether the word after each gap must stay; true from the last gap on
            "protected": self.pad([[*row, True] for row in protected], True),
            "source_style": source_style,
            "target_style": target_style,
        }

    def pad(self, rows: Sequence[Sequence[int]], filler: int) -> Tensor:
        width = max(map(len, rows))
        return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows], device=self.device)

    def forward(self, prev_output_tokens: Tensor, wanted: Tensor | None = None, **net_input: Any) -> Any:
        return self.decoder(prev_output_tokens, self.encoder(**net_input), wanted=wanted)

    # Scoring given outputs. `targets` is (B, T) with padding, and M is the number of its other tokens.

    def targets(self, examples: Sequence[tuple[Words, Words]]) -> Tensor:
        return self.pad([self.target_tokens(*example) for example in examples], self.vocabulary.pad())

    def encode(self, net_input: dict[str, Any], copies: int = 1) -> EncoderOut:
        """The encoder's output, with each row `copies` times over."""
        order = torch.arange(len(net_input["src_tokens"]), device=self.device).repeat_interleave(copies)
        encoder_out: EncoderOut = self.encoder.reorder_encoder_out(self.encoder(**net_input), order)
        return encoder_out

    def teacher_force(self, encoder_out: EncoderOut, targets: Tensor) -> Tensor:
        """Logits, (M, V)."""
        previous = torch.cat([torch.full_like(targets[:, :1], self.vocabulary.eos()), targets[:, :-1]], dim=1)
        logits: Tensor = self.decoder(previous, encoder_out, wanted=targets != self.vocabulary.pad())[0]
        return logits

    def pick(self, lprobs: Tensor, targets: Tensor) -> Tensor:
        """The targets' own entries of (M, V), as (M,)."""
        return lprobs.gather(1, targets[targets != self.vocabulary.pad()].unsqueeze(1))[:, 0]

    def sum_by_row(self, targets: Tensor, values: Tensor) -> Tensor:
        """(M,) to (B,)."""
        return values.new_zeros(targets.shape).masked_scatter(targets != self.vocabulary.pad(), values).sum(dim=1)


@contextmanager
def evaluating(model: DualModel) -> Iterator[None]:
    """Without dropout, for a while."""
    training = model.training
    model.eval()
    try:
        yield
    finally:
        model.train(training)
