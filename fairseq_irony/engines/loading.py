"""A checkpoint in torch, ready to predict."""

from os import PathLike
from typing import Any

import torch

from fairseq_irony.checkpoints.loading import load_models
from fairseq_irony.errors import InputError


def load(path: str | PathLike[str], task_name: str, device: str | None, **overrides: Any) -> tuple[Any, Any]:
    """The task and its model, ready to predict on `device`: by default a GPU if there is one."""
    with torch.random.fork_rng([]):  # building a model draws numbers, and a resumed run must draw the same
        (model,), _, task = load_models([str(path)], overrides, task_name=task_name)
    model.to(find_device(device)).make_generation_fast_()
    return task, model


def find_device(name: str | None) -> torch.device:
    try:
        return torch.empty(0, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"device {name!r} is not available") from None
