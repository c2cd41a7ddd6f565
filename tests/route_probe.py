"""Says whether fairseq, as this process has it, loads safely and saves whole files."""

import os
import resource
from contextlib import suppress
from pathlib import Path

import torch
from fairseq import checkpoint_utils
from fairseq.file_io import PathManager

from fairseq_irony import InputError


def refuses(load):
    try:
        load()
    except InputError as error:
        return "model 'transformer'" in str(error)
    return False


def survives_a_full_disk(write, path):
    path.write_text("good")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    with suppress(OSError, RuntimeError):
        write(str(path))
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    return path.read_bytes() == b"good" and not path.with_suffix(".pt.tmp").exists()


def report(folder):
    foreign, last = os.path.join(folder, "foreign.pt"), Path(folder, "last.pt")
    state = {"cfg": {"model": {}}, "model": torch.zeros(1000)}
    found = [
        refuses(lambda: checkpoint_utils.load_checkpoint_to_cpu(foreign)),
        refuses(lambda: checkpoint_utils.load_model_ensemble([foreign])),
        survives_a_full_disk(lambda path: checkpoint_utils.torch_persistent_save(state, path), last),
        survives_a_full_disk(lambda path: PathManager.copy(foreign, path, overwrite=True), last),
    ]
    print("guarded" if all(found) else f"exposed: {found}", flush=True)
