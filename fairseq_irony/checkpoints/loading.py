"""Building the model and the task that a checkpoint holds."""

from collections.abc import Sequence
from typing import Any

import torch
from fairseq import checkpoint_utils
from torch import nn
from torch.overrides import TorchFunctionMode

from fairseq_irony.checkpoints import files
from fairseq_irony.checkpoints.config import check_overrides
from fairseq_irony.errors import InputError

_stock_load_models = checkpoint_utils.load_model_ensemble_and_task  # compat/ may put `load_models` in its place


def load_models(
    filenames: Sequence[str],
    arg_overrides: dict[str, Any] | None = None,
    task: Any = None,
    *_: Any,
    task_name: str | None = None,
    **__: Any,
) -> tuple[list[Any], Any, Any]:
    """A safe `load_model_ensemble_and_task`: the models, the saved config and the task."""
    if len(filenames) != 1:
        raise InputError("ensembles are not supported: give --path one checkpoint")
    state = files.load(filenames[0], arg_overrides)
    check_task(filenames[0], state, task.cfg._name if task else task_name)
    check_overrides(state["cfg"], arg_overrides or {}, has_task=task is not None)
    try:
        with _NoRandomStart():
            models, config, task = _stock_load_models(filenames, task=task, state=state)
    except (InputError, OSError, ImportError, MemoryError):
        raise
    except Exception as error:  # whatever a wrong size or type makes torch, fairseq or tokenizers raise
        raise InputError(f"{filenames[0]}: damaged checkpoint: its parts do not fit together") from error
    return models, config, task


class _NoRandomStart(TorchFunctionMode):
    """Drawing the weights that a checkpoint is about to replace takes a third of the time to load it."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function in (torch.Tensor.uniform_, nn.init.kaiming_uniform_, nn.init.normal_):
            return args[0] if args else kwargs["tensor"]
        return function(*args, **(kwargs or {}))


def check_task(path: str, state: dict[str, Any], wanted: str | None) -> None:
    if wanted not in (None, saved := state["cfg"]["task"]["_name"]):
        raise InputError(f"{path}: a checkpoint of the {saved} task, where one of {wanted} is needed")
