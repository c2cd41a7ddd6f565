"""Drawing outputs for training, without a beam: greedy for back-translation, and at random for rewards."""

from typing import Any

import torch
from torch import Tensor

from fairseq_irony.decoding.penalty import length_limits
from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.models.stack import EncoderOut


@torch.no_grad()
def draw(model: DualModel, encoder_out: EncoderOut, greedy: bool = False, must_change: bool = False) -> Tensor:
    """(B, T) tokens for each row of `encoder_out`, ending in </s> unless the row ran too long, then padding."""
    pad, eos = model.vocabulary.pad(), model.vocabulary.eos()
    limits = length_limits(~encoder_out["padding"])
    tokens = limits.new_full((len(limits), int(limits.max()) + 1), pad)
    tokens[:, 0] = eos
    rows = torch.arange(len(tokens), device=tokens.device)  # those in the batch
    going = torch.ones_like(rows, dtype=torch.bool)
    state: dict[str, Any] = {}
    for step in range(1, tokens.size(1)):
        logits = model.decoder(tokens[rows, :step], encoder_out, state)[0][:, -1].float()
        if must_change and step == 1:
            logits[:, eos] = -torch.inf
        chosen = logits.argmax(dim=-1) if greedy else _sample(logits)
        tokens[rows, step] = chosen.where(going, pad)
        going &= (chosen != eos) & (limits[rows] > step)
        if not (left := int(going.sum())):
            break
        if left < 0.75 * len(rows):  # moving the states costs about as much as a step
            kept = going.nonzero()[:, 0]
            model.decoder.reorder_incremental_state_scripting(state, kept)
            encoder_out, rows, going = model.encoder.reorder_encoder_out(encoder_out, kept), rows[kept], going[kept]
    return tokens[:, 1 : step + 1]


def written(model: DualModel, tokens: Tensor) -> list[list[int]]:
    """Each row without its </s> and padding."""
    special = model.vocabulary.nspecial
    return [[token for token in row if token >= special] for row in tokens.tolist()]


def _sample(logits: Tensor) -> Tensor:
    """One random number for each row, where torch.multinomial draws one for each symbol."""
    sums = logits.softmax(dim=-1).cumsum(dim=-1)
    return torch.searchsorted(sums, (1 - torch.rand_like(sums[:, :1])) * sums[:, -1:])[:, 0]
