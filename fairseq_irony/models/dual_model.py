"""What the criterion and the search ask of a rewriter, whichever symbols its decoder writes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import accumulate, chain
from typing import Any

import numpy as np
import torch
from fairseq.models import FairseqEncoderDecoderModel
from torch import Tensor

from fairseq_irony.checkpoints import int8
from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.models.precision import Int8Linear, has_int8, use_int8
from fairseq_irony.models.stack import EncoderOut
from fairseq_irony.text.edits import Edit, permitted
from fairseq_irony.text.words import PLACEHOLDERS, is_plain

Words = Sequence[str]


class DualModel(FairseqEncoderDecoderModel):
    ends_to_keep = False  # whether "no change" is one decision: </s> as the first token
    backbone: str | None = None  # the pretrained model that it needs beside its checkpoint
    word_reward = 0.0  # nats for each word of a rewrite, up to its source's length, when the likeliest are ranked
    word_symbols: frozenset[int] = frozenset()  # those that hold a letter, if its decoder writes whole sentences
    updates = 0
    length_step = 1  # sources are padded to a multiple of this

    def __init__(self, encoder: Any, decoder: Any, integer_products: bool, writable: str) -> None:
        super().__init__(encoder, decoder)
        self.integer_products = integer_products
        self.may_write = frozenset(filter(is_plain, writable.split())).__contains__ if writable else is_plain

    def upgrade_state_dict(self, weights: dict[str, Tensor]) -> None:
        """Where fairseq's loader is not patched, an export's 8-bit weights arrive as they were stored."""
        unpacked = int8.unpacked(weights)
        weights.clear()
        weights.update(unpacked)
        super().upgrade_state_dict(weights)

    def speed_up(self) -> None:
        """Fix the weights in their fastest form, if the model only predicts. They then stay on their device.

        This is not part of `make_generation_fast_`, which fairseq's hub calls before the user can move the model.
        """
        if not self._is_generation_fast or self.decoder.fixed_output:
            return
        weights = self.decoder.piece_weights().detach()
        self.decoder.fixed_output = partial(torch.nn.functional.linear, weight=weights)
        if self.integer_products and has_int8(weights):
            use_int8(self)
            self.decoder.fixed_output = Int8Linear(weights).forward
            self.length_step = 4  # a batch then holds one padded length, so a line's padding is its own

    def set_num_updates(self, num_updates: int) -> None:
        self.updates = num_updates

    @property
    def vocabulary(self) -> Vocabulary:
        vocabulary: Vocabulary = self.encoder.dictionary
        return vocabulary

    @property
    def trained_weight(self) -> Tensor:
        """A small one, which shows the device and the precision."""
        weight: Tensor = self.encoder.norm.bias
        return weight

    @property
    def device(self) -> torch.device:
        return self.trained_weight.device

    def target_tokens(self, source: Words, rewrite: Words) -> list[int]:
        """What the decoder writes to turn `source` into `rewrite`, with the closing </s>."""
        raise NotImplementedError

    def read_tokens(self, source: Words, tokens: Sequence[int]) -> list[Edit]:
        """The edits that the decoder's output stands for."""
        raise NotImplementedError

    def edits(self, source: Words, tokens: Sequence[int], protected: Sequence[bool]) -> list[Edit]:
        """Those of the output's edits that may be made. Every rewrite passes through here."""
        return permitted(self.read_tokens(source, tokens), protected, self.may_write)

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
            "src_tokens": self.pad(tokens, vocabulary.pad(), self.length_step),  # (B, S)
            # (B, G): the position of the token after each word gap, and 0 past the sentence
            "gaps": self.pad([list(accumulate(map(len, words), initial=1)) for words in pieces], 0),
            # (B, G): whether the word after each gap must stay; true from the last gap on
            "protected": self.pad([[*row, True] for row in protected], True),
            "source_style": source_style,
            "target_style": target_style,
        }

    def pad(self, rows: Sequence[Sequence[int]], filler: int, step: int = 1) -> Tensor:
        width = math.ceil(max(map(len, rows)) / step) * step
        padded = np.array([[*row, *[filler] * (width - len(row))] for row in rows])  # much faster than torch.tensor
        return torch.from_numpy(padded).to(self.device)

    def padded_length(self, source: Words) -> int:
        length = 2 + sum(len(self.vocabulary.encode_word(word)) for word in source)
        return math.ceil(length / self.length_step) * self.length_step

    def forward(self, prev_output_tokens: Tensor, **net_input: Any) -> Any:
        return self.decoder(prev_output_tokens, self.encoder(**net_input))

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
        logits: Tensor = self.decoder.logits(previous, encoder_out, wanted=targets != self.vocabulary.pad())
        return logits

    def pick(self, lprobs: Tensor, targets: Tensor) -> Tensor:
        """The targets' own entries of (M, V), as (M,)."""
        return lprobs.gather(1, self.decoder.columns[targets[targets != self.vocabulary.pad()]].unsqueeze(1))[:, 0]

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
