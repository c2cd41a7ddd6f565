"""What takes the place of what."""

import os
import sys
from typing import Any

from fairseq import checkpoint_utils, options
from fairseq.distributed import utils as distributed_utils
from fairseq.file_io import PathManager
from fairseq.logging import progress_bar

from fairseq_irony.checkpoints import files, loading
from fairseq_irony.compat import finetuning, launch, reporting, resuming, saving

PATCHES: list[tuple[Any, str, Any]] = [
    (checkpoint_utils, "load_checkpoint_to_cpu", files.load),
    (checkpoint_utils, "load_model_ensemble_and_task", loading.load_models),
    (checkpoint_utils, "load_checkpoint", resuming.load_checkpoint),
    (checkpoint_utils, "torch_persistent_save", saving.save),
    (options, "parse_args_and_arch", finetuning.parse_args_and_arch),
    (PathManager, "copy", staticmethod(saving.copy)),
    (distributed_utils, "call_main", launch.call_main),
    (progress_bar, "format_stat", reporting.format_stat),
    (sys, "excepthook", reporting.excepthook),
]


def apply() -> None:
    for owner, name, replacement in PATCHES:
        setattr(owner, name, replacement)
    os.environ.setdefault("HYDRA_FULL_ERROR", "1")  # or hydra prints a traceback itself, and no error reaches the hook
