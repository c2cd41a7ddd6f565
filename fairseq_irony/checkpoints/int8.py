"""Matrices as 8-bit integers with a scale for each row: a quarter of the size."""

import torch
from torch import Tensor

_SCALES = ".int8_scales"


def quantised(rows: Tensor, largest: int = 127) -> tuple[Tensor, Tensor]:
    """(N, C) as integers up to `largest`, and the (N, 1) scales that restore it."""
    scales = rows.abs().amax(dim=1, keepdim=True).clamp_(min=1e-12) / largest
    return (rows / scales).round_().to(torch.int8), scales


def packed(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    stored = dict(weights)
    for name, tensor in weights.items():
        if tensor.dim() == 2 and tensor.is_floating_point():
            stored[name], stored[name + _SCALES] = quantised(tensor.float())
    return stored


def unpacked(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor.float().mul_(stored[name + _SCALES]) if tensor.dtype == torch.int8 else tensor
        for name, tensor in stored.items()
        if not name.endswith(_SCALES)
    }
