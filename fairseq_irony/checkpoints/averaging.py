"""The mean of several checkpoints of one run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fairseq_irony.checkpoints import files, paths
from fairseq_irony.errors import InputError


def average(checkpoints: Sequence[Path]) -> dict[str, Any]:
    """The last of the checkpoints, with the mean of all their weights. Two are in memory at a time."""
    *others, last = checkpoints
    state = files.read(last)
    identity = _identity(state)
    # Copies, since a tied weight has several names and would be added to more than once.
    sums = {name: t.float().clone() for name, t in state["model"].items() if t.is_floating_point()}
    for path in others:
        other = files.read(path)
        if differing := [name for name, value in _identity(other).items() if value != identity[name]]:
            raise InputError(f"{path} and {last} cannot be averaged: they differ in their {differing[0]}")
        for name, total in sums.items():
            total += other["model"][name]
    state["model"] = state["model"] | {name: total / len(checkpoints) for name, total in sums.items()}
    return state


def _identity(state: dict[str, Any]) -> dict[str, Any]:
    """What must be equal for a weight to mean the same in two checkpoints."""
    task, model = state.get("task_state") or {}, paths.without_paths(state["cfg"]["model"])
    return {
        "architecture": model["_name"],
        "styles or labels": (list(task.get("settings", {}).get("styles", ())), task.get("labels")),
        "vocabulary": task.get("pieces"),
        "backbone": model.get("backbone"),
        "sizes": {name: tensor.shape for name, tensor in state["model"].items()},
        "attention heads": {name: value for name, value in model.items() if name.endswith("_heads")},
    }
