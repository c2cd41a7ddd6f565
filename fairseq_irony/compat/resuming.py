"""The last step before the first update: stop wherever fairseq would go on to lose work."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from fairseq import checkpoint_utils

from fairseq_irony.atomic import locked, remove_scratch_files
from fairseq_irony.checkpoints import files
from fairseq_irony.checkpoints.loading import check_task
from fairseq_irony.errors import InputError

_stock_load_checkpoint = checkpoint_utils.load_checkpoint
_save_dir_lock = ExitStack()  # held until the process ends, or starts another run


def load_checkpoint(cfg: Any, trainer: Any, **options: Any) -> Any:
    _check_best_metric(trainer)
    _lock_save_dir(cfg, trainer)
    if start := _starting_point(cfg, trainer.checkpoint_suffix):
        _check_fits(start, trainer)
    loaded = _stock_load_checkpoint(cfg, trainer, **options)
    if hasattr(trainer.lr_scheduler, "clock"):  # only now, since loading makes a new scheduler
        trainer.lr_scheduler.clock = trainer.cumulative_training_time
    return loaded


def _check_best_metric(trainer: Any) -> None:
    dataset = trainer.cfg.dataset
    if hasattr(trainer.task, "check_best_metric") and not dataset.disable_validation:
        for split in ["valid"] if dataset.combine_valid_subsets else dataset.valid_subset.split(","):
            trainer.task.check_best_metric(trainer.get_criterion(), split)


def _lock_save_dir(cfg: Any, trainer: Any) -> None:
    _save_dir_lock.close()
    if trainer.should_save_checkpoint_on_current_rank and not cfg.no_save:
        folder, suffix = Path(cfg.save_dir), trainer.checkpoint_suffix
        _save_dir_lock.enter_context(locked(folder, f"checkpoints{suffix}"))
        remove_scratch_files(folder, f"checkpoint*{suffix}.pt")


def _starting_point(cfg: Any, suffix: str) -> str | None:
    """The checkpoint that fairseq will load, if any."""
    last, best = (Path(cfg.save_dir, f"checkpoint_{name}{suffix}.pt") for name in ("last", "best"))
    if cfg.restore_file != "checkpoint_last.pt":
        return str(cfg.restore_file).replace(".pt", f"{suffix}.pt")
    if last.exists():
        return str(last)
    if best.exists() and not cfg.no_save:
        raise InputError(f"{best}: a new run would overwrite it; copy it to {last.name} to resume, or move it")
    start: str | None = cfg.continue_once or cfg.finetune_from_model
    return start


def _check_fits(path: str, trainer: Any) -> None:
    """fairseq takes a missing file for a fresh start, and loads weights into any vocabulary of the same size."""
    saved = files.read(path)
    check_task(path, saved, trainer.cfg.task._name)
    if hasattr(trainer.task, "check_resumable"):
        trainer.task.check_resumable(saved["task_state"], path)
    shapes = {name: tensor.shape for name, tensor in trainer.get_model().state_dict().items()}
    if shapes != {name: tensor.shape for name, tensor in saved["model"].items()}:
        raise InputError(f"{path}: a {saved['cfg']['model']['_name']} of another size or --arch")
