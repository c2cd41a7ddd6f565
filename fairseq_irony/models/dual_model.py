"""What the criterions ask of a rewriter, whichever symbols its decoder writes."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

import torch
from fairseq.models import FairseqEncoderDecoderModel
from torch import Tensor

from fairseq_irony.checkpoints import int8
from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.models.precision import has_bfloat16
from fairseq_irony.models.prefixes import TorchPrefixes
from fairseq_irony.models.stack import EncoderOut
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.notation import Flags, Notation, Words
from fairseq_irony.tokens.pieces import EOS, PAD
from fairseq_irony.tokens.writer import Writer

_WIDE = 128  # channels, from which bfloat16 pays


class DualModel(Writer, FairseqEncoderDecoderModel):
    vocabulary: Vocabulary
    updates = 0

    def __init__(self, encoder: Any, decoder: Any, notation: Notation, integer_products: bool) -> None:
        super().__init__(encoder, decoder)
        self.vocabulary, self.integer_products = encoder.dictionary, integer_products
        self.notation = notation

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

    def rounding(self) -> AbstractContextManager[Any]:
        """Products in bfloat16, for training, on a CPU where that is faster. Use one for each pass."""
        is_fast = not self.backbone and len(self.trained_weight) >= _WIDE and has_bfloat16(self.trained_weight)
        return torch.autocast("cpu") if is_fast else nullcontext()

    def set_num_updates(self, num_updates: int) -> None:
        self.updates = num_updates

    @property
    def trained_weight(self) -> Tensor:
        """A small one, which shows the device and the precision."""
        weight: Tensor = self.encoder.norm.bias
        return weight

    @property
    def device(self) -> torch.device:
        return self.trained_weight.device

    def net_input(
        self, sources: Sequence[Words], source_style: int, target_style: int, protected: Flags | None = None
    ) -> dict[str, Any]:
        """The encoder's arguments."""
        arrays = self.notation.source_arrays(sources, protected)
        tensors = {name: self._on_device(rows) for name, rows in arrays.items()}
        return tensors | {"source_style": source_style, "target_style": target_style}

    def _on_device(self, rows: Array) -> Tensor:
        return torch.from_numpy(rows).to(self.device, non_blocking=True)

    @torch.inference_mode()
    def begin(self, sources: Sequence[Words], to: int, protected: Flags) -> TorchPrefixes:
        return TorchPrefixes.begin(self.decoder, self.encoder(**self.net_input(sources, 1 - to, to, protected)))

    def forward(self, prev_output_tokens: Tensor, **net_input: Any) -> Any:
        return self.decoder(prev_output_tokens, self.encoder(**net_input))

    # Scoring given outputs. `targets` is (B, T) with padding, and M is the number of its other tokens.

    @torch.inference_mode()
    def lprobs_of(self, examples: Sequence[tuple[Words, Words]], to: int) -> list[float]:
        targets = self.targets(examples)
        encoder_out = self.encoder(**self.net_input([source for source, _ in examples], 1 - to, to))
        lprobs = self.teacher_force(encoder_out, targets).float().log_softmax(dim=-1)
        return self.sum_by_row(targets, self.pick(lprobs, targets)).tolist()

    def targets(self, examples: Sequence[tuple[Words, Words]]) -> Tensor:
        return self._on_device(self.notation.targets(examples))

    def encode(self, net_input: dict[str, Any], copies: int = 1) -> EncoderOut:
        """The encoder's output, with each row `copies` times over."""
        order = torch.arange(len(net_input["src_tokens"]), device=self.device).repeat_interleave(copies)
        encoder_out: EncoderOut = self.encoder.reorder_encoder_out(self.encoder(**net_input), order)
        return encoder_out

    def teacher_force(self, encoder_out: EncoderOut, targets: Tensor) -> Tensor:
        """Logits, (M, V)."""
        previous = torch.cat([torch.full_like(targets[:, :1], EOS), targets[:, :-1]], dim=1)
        logits: Tensor = self.decoder.logits(previous, encoder_out, wanted=targets != PAD)
        return logits

    def pick(self, lprobs: Tensor, targets: Tensor) -> Tensor:
        """The targets' own entries of (M, V), as (M,)."""
        return lprobs.gather(1, self.decoder.columns[targets[targets != PAD]].unsqueeze(1))[:, 0]

    def sum_by_row(self, targets: Tensor, values: Tensor) -> Tensor:
        """(M,) to (B,)."""
        return values.new_zeros(targets.shape).masked_scatter(targets != PAD, values).sum(dim=1)


@contextmanager
def evaluating(model: DualModel) -> Iterator[None]:
    """Without dropout, for a while."""
    training = model.training
    model.eval()
    try:
        yield
    finally:
        model.train(training)
