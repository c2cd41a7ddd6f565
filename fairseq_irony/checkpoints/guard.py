"""Patches for fairseq's commands: safe loading, whole files, no silent restart, and short errors.

They change the whole process, so the Python API does without them and calls `load_models` itself.
"""

import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import Any

import torch
from fairseq import checkpoint_utils
from fairseq.distributed import utils as distributed_utils
from fairseq.file_io import PathManager
from fairseq.logging import progress_bar
from torch import nn
from torch.overrides import TorchFunctionMode

from fairseq_irony import errors
from fairseq_irony.atomic import locked, remove_scratch_files, replacing
from fairseq_irony.checkpoints import files, launch, paths

_stock_load_models = checkpoint_utils.load_model_ensemble_and_task
_stock_format_stat = progress_bar.format_stat
_stock_resume = checkpoint_utils.load_checkpoint
_save_dir_lock = ExitStack()  # held until the process ends, or starts another run


@cache
def install() -> None:
    checkpoint_utils.load_checkpoint_to_cpu = files.load
    checkpoint_utils.load_model_ensemble_and_task = load_models
    checkpoint_utils.load_checkpoint = _resume
    checkpoint_utils.torch_persistent_save = _save
    PathManager.copy = staticmethod(_copy)
    distributed_utils.call_main = launch.call_main
    progress_bar.format_stat = _format_stat
    show_traceback = sys.excepthook

    def report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        if line := errors.message(error):
            print(line, file=sys.stderr)
        elif not isinstance(error, KeyboardInterrupt | BrokenPipeError):
            show_traceback(kind, error, traceback)

    sys.excepthook = report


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
        raise errors.InputError("ensembles are not supported: give --path one checkpoint")
    state = files.load(filenames[0], arg_overrides)
    _check_task(filenames[0], state, task.cfg._name if task else task_name)
    try:
        with _NoRandomStart():
            models, config, task = _stock_load_models(filenames, task=task, state=state)
    except (errors.InputError, OSError, ImportError, MemoryError):
        raise
    except Exception as error:  # whatever a wrong size or type makes torch, fairseq or tokenizers raise
        raise errors.InputError(f"{filenames[0]}: damaged checkpoint: its parts do not fit together") from error
    return models, config, task


class _NoRandomStart(TorchFunctionMode):
    """Drawing the weights that a checkpoint is about to replace takes a third of the time to load it."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function in (torch.Tensor.uniform_, nn.init.kaiming_uniform_, nn.init.normal_):
            return args[0] if args else kwargs["tensor"]
        return function(*args, **(kwargs or {}))


def _check_task(path: str, state: dict[str, Any], wanted: str | None) -> None:
    if wanted not in (None, saved := state["cfg"]["task"]["_name"]):
        raise errors.InputError(f"{path}: a checkpoint of the {saved} task, where one of {wanted} is needed")


def _save(state: dict[str, Any], path: str, **_: Any) -> None:
    if isinstance(model := state["cfg"]["model"], dict):  # a stock architecture's may be a Namespace
        state["cfg"]["model"] = paths.anchored(model)
    files.save(state, Path(path))


def _copy(source: str, target: str, overwrite: bool = False) -> bool:
    """fairseq's own copy writes in place, so that a kill can leave checkpoint_last.pt empty."""
    with replacing(Path(target)) as scratch:
        shutil.copyfile(source, scratch)
    return True


def _format_stat(stat: Any) -> Any:
    """fairseq-validate prints each batch's log, and the tallies in it hold thousands of numbers."""
    return "..." if torch.is_tensor(stat) and stat.numel() > 1 else _stock_format_stat(stat)


def _resume(cfg: Any, trainer: Any, **options: Any) -> Any:
    """Stop where fairseq would train over good checkpoints, or load weights into another vocabulary."""
    if hasattr(trainer.task, "check_best_metric") and not trainer.cfg.dataset.disable_validation:
        for split in trainer.cfg.dataset.valid_subset.split(","):
            trainer.task.check_best_metric(trainer.get_criterion(), split)
    suffix = trainer.checkpoint_suffix
    last, best = (Path(cfg.save_dir, f"checkpoint_{name}{suffix}.pt") for name in ("last", "best"))
    _save_dir_lock.close()
    if trainer.should_save_checkpoint_on_current_rank and not cfg.no_save:
        _save_dir_lock.enter_context(locked(Path(cfg.save_dir), f"checkpoints{suffix}"))
        remove_scratch_files(Path(cfg.save_dir), f"checkpoint*{suffix}.pt")
    if cfg.restore_file != "checkpoint_last.pt":
        start = cfg.restore_file.replace(".pt", f"{suffix}.pt")
    elif last.exists():
        start = last
    elif best.exists() and not cfg.no_save:
        raise errors.InputError(f"{best}: a new run would overwrite it; copy it to {last.name} to resume, or move it")
    else:
        start = cfg.continue_once or cfg.finetune_from_model
    if start:
        saved = files.read(start)
        _check_task(start, saved, trainer.cfg.task._name)
        if hasattr(trainer.task, "check_resumable"):
            trainer.task.check_resumable(saved["task_state"], start)
        shapes = {name: tensor.shape for name, tensor in trainer.get_model().state_dict().items()}
        if shapes != {name: tensor.shape for name, tensor in saved["model"].items()}:
            raise errors.InputError(f"{start}: a {saved['cfg']['model']['_name']} of another size or --arch")
    return _stock_resume(cfg, trainer, **options)
