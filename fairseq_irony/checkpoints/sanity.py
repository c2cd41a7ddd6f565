"""Refusing a checkpoint whose numbers would give nonsense, or take hours and all the memory to build a model from."""

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from fairseq_irony.errors import InputError
from fairseq_irony.text.settings import Settings

_is_depth = re.compile(r"layers?$").search
_is_width = re.compile(r"(dim|heads?|units|filters|widths|rank|size|embd|d_model|d_inner)$").search
_is_length = re.compile(r"positions|position_embeddings").search
_LONGEST = 1 << 24  # positions; no weight need be as long
_SPARE_DEPTH = 64  # ALBERT's layers share their weights
_SPARE_WIDTH = 1024  # an unused option, such as the LSTM's under --plain-head, may be wider than any weight


def check(state: Mapping[str, Any], path: str | Path) -> None:
    try:
        _check(state)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _check(state: Mapping[str, Any]) -> None:
    weights, task_state = state["model"], state.get("task_state") or {}
    if name := first_not_finite(weights):
        raise InputError(f"the weights of {name} are not finite: training diverged, or the file is damaged")
    if not math.isfinite(task_state.get("threshold", 0)):
        raise InputError("its threshold is not finite")
    if "settings" in task_state:
        Settings(**task_state["settings"])  # which checks itself

    options = dict(state["cfg"]["model"])
    options.pop("vocab_size", None)  # it is only an upper limit
    _check_sizes(options, weights)
    if files := task_state.get("backbone_files"):
        _check_sizes(json.loads(files["config"]), weights)


def first_not_finite(weights: Mapping[str, Tensor]) -> str | None:
    """The name of a tensor that holds a NaN or an infinity. Either shows in its sum, which is quick to take."""
    return next((name for name, tensor in weights.items() if not tensor.sum(dtype=torch.float32).isfinite()), None)


def _check_sizes(options: Mapping[str, Any], weights: Mapping[str, Tensor]) -> None:
    """A model has no more layers than weights, and nothing in it is wider than its widest weight."""
    widest = max(_SPARE_WIDTH, *(side for tensor in weights.values() for side in tensor.shape))
    for name, value in options.items():
        if _is_depth(name):
            most = max(_SPARE_DEPTH, len(weights))
        elif _is_width(name):
            most = widest
        elif _is_length(name):
            most = _LONGEST
        else:
            continue
        if any(int(size) > most for size in re.findall(r"\d+", str(value))):
            raise InputError(f"damaged checkpoint: {name} is {value}, which its weights do not bear out")
