"""The model that a run is fine-tuned from, frozen, as something not to stray from."""

from typing import Any

import torch
from torch import Tensor

from fairseq_irony.checkpoints import files
from fairseq_irony.models.dual_model import DualModel


def load_start(path: str, task: Any, model: DualModel) -> DualModel:
    """On the device of `model`, which is the one in training."""
    saved = files.load(path, {"backbone": model.backbone})  # an export names no folder
    with torch.random.fork_rng([]):  # a resumed run must draw the same numbers
        start: DualModel = task.build_model(saved["cfg"].model, from_checkpoint=True)
    start.load_state_dict(saved["model"])
    start.to(model.trained_weight).eval()
    return start


def divergence(lprobs: Tensor, other: Tensor) -> Tensor:
    """KL(lprobs || other) at each token: two (M, V) to (M,)."""
    return (lprobs.exp() * (lprobs - other)).sum(dim=-1)
