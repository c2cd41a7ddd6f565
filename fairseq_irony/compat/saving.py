"""Replacing each checkpoint whole."""

import shutil
from pathlib import Path
from typing import Any

from fairseq_irony.atomic import replacing
from fairseq_irony.checkpoints import files, paths


def save(state: dict[str, Any], path: str, **_: Any) -> None:
    """fairseq's own tries three times, and then prints a traceback that does not name the file."""
    if isinstance(model := state["cfg"]["model"], dict):  # a stock architecture's may be a Namespace
        state["cfg"]["model"] = paths.anchored(model)
    files.save(state, Path(path))


def copy(source: str, target: str, overwrite: bool = False) -> bool:
    """fairseq's own writes in place, so that a kill can leave checkpoint_last.pt empty."""
    with replacing(Path(target)) as scratch:
        shutil.copyfile(source, scratch)
    return True
