"""Patches for fairseq's commands: safe loading, no silent restart, and short errors.

They change the whole process, so the Python API does without them and calls `load_models` itself.
"""

import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import Any

from fairseq import checkpoint_utils

from fairseq_irony import errors
from fairseq_irony.checkpoints import files

_stock_load_models = checkpoint_utils.load_model_ensemble_and_task
_stock_resume = checkpoint_utils.load_checkpoint


@cache
def install() -> None:
    checkpoint_utils.load_checkpoint_to_cpu = files.load
    checkpoint_utils.load_model_ensemble_and_task = load_models
    checkpoint_utils.load_checkpoint = _resume
    show_traceback = sys.excepthook

    def report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        if line := errors.message(error):
            print(line, file=sys.stderr)
        else:
            show_traceback(kind, error, traceback)

    sys.excepthook = report


def load_models(
    filenames: Sequence[str], arg_overrides: dict[str, Any] | None = None, task: Any = None, *_: Any, **__: Any
) -> tuple[list[Any], Any, Any]:
    """A safe `load_model_ensemble_and_task`: the models, the saved config and the task."""
    if len(filenames) != 1:
        raise errors.InputError("ensembles are not supported: give --path one checkpoint")
    state = files.load(filenames[0], arg_overrides)
    try:
        models, config, task = _stock_load_models(filenames, task=task, state=state)
    except errors.InputError:
        raise
    except (RuntimeError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise errors.InputError(f"{filenames[0]}: damaged checkpoint: its parts do not fit together") from error
    return models, config, task


def _resume(cfg: Any, trainer: Any, **options: Any) -> Any:
    """Stop where fairseq would train over good checkpoints, or load weights into another vocabulary."""
    last = Path(cfg.save_dir, f"checkpoint_last{trainer.checkpoint_suffix}.pt")
    if cfg.restore_file != "checkpoint_last.pt":
        start = cfg.restore_file.replace(".pt", f"{trainer.checkpoint_suffix}.pt")
    else:
        start = last if last.exists() else cfg.continue_once or cfg.finetune_from_model
    if start:
        saved = files.read(start)
        trainer.task.check_resumable(saved["task_state"], start)
        shapes = {name: tensor.shape for name, tensor in trainer.get_model().state_dict().items()}
        if shapes != {name: tensor.shape for name, tensor in saved["model"].items()}:
            raise errors.InputError(f"{start}: a {saved['cfg']['model']['_name']} of another size or --arch")
    return _stock_resume(cfg, trainer, **options)
