"""Drawing outputs for training, without a beam: greedy for back-translation, and at random for rewards."""

import torch
from torch import Tensor

from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.models.prefixes import TorchPrefixes
from fairseq_irony.models.stack import EncoderOut


@torch.no_grad()
def draw(model: DualModel, encoder_out: EncoderOut, greedy: bool = False, must_change: bool = False) -> Tensor:
    """(B, T) tokens for each row of `encoder_out`, ending in </s> unless the row ran too long, then padding."""
    pad, eos, symbols = model.vocabulary.pad(), model.vocabulary.eos(), model.decoder.symbols
    limits = (1.3 * (~encoder_out["padding"]).sum(dim=1) + 5).long()  # as in fairseq's own back-translation
    tokens: Tensor = limits.new_full((len(limits), int(limits.max())), pad)
    rows = torch.arange(len(tokens), device=tokens.device)  # those that go on
    prefixes = TorchPrefixes.begin(model.decoder, encoder_out)
    if must_change:
        prefixes.lprobs[:, symbols == eos] = -torch.inf
    for step in range(tokens.size(1)):
        chosen = tokens[rows, step] = symbols[prefixes.lprobs.argmax(dim=-1) if greedy else _sample(prefixes.lprobs)]
        going = ((chosen != eos) & (limits[rows] > step + 1)).nonzero()[:, 0]
        if not len(going):
            break
        prefixes, rows = prefixes.select(going.tolist()).advance(chosen[going]), rows[going]
    return tokens[:, : step + 1]


def written(model: DualModel, tokens: Tensor) -> list[list[int]]:
    """Each row without its </s> and padding."""
    special = model.vocabulary.nspecial
    return [[token for token in row if token >= special] for row in tokens.tolist()]


def _sample(lprobs: Tensor) -> Tensor:
    """One random number for each row, where torch.multinomial draws one for each symbol."""
    sums = lprobs.exp().cumsum(dim=-1)
    return torch.searchsorted(sums, (1 - torch.rand_like(sums[:, :1])) * sums[:, -1:])[:, 0]
