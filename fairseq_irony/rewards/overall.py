"""Several rewards as one (Zhu et al., section 4.2.3)."""

from collections.abc import Sequence

import torch
from torch import Tensor


def harmonic_mean(irony: Tensor, sentiment: Tensor, beta: float) -> Tensor:
    """Eq. 7 as printed. It has a pole at irony = -beta² * sentiment, and is positive again below that."""
    return (1 + beta**2) * sentiment * irony / (beta**2 * sentiment + irony)


def overall_reward(rewards: Sequence[Tensor], beta: float, printed: bool = False) -> Tensor:
    """Eq. 7 of the first reward and the product of the others, where all are positive.

    Elsewhere it is the sum of those that are negative, which meets eq. 7 at 0 and never falls as a reward rises.
    """
    stacked = torch.stack(list(rewards))
    if len(stacked) == 1:
        return stacked[0]
    mean = harmonic_mean(stacked[0], stacked[1:].prod(dim=0), beta)
    if printed:
        return mean.nan_to_num(0, 0, 0)  # exactly at the pole it has no value
    return torch.where((stacked > 0).all(dim=0), mean, stacked.clamp(max=0).sum(dim=0))
