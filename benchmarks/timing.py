"""Measuring a command by itself on one core."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

# The peer's checkpoints hold a Namespace, and are written by this benchmark.
ENV = os.environ | {"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}


class Run(NamedTuple):
    output: str
    seconds: float  # of CPU time, which a busy machine changes least
    megabytes: float  # at the peak


def measure(*command: Any, stdin: Path | None = None) -> Run:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as out, open(stdin or os.devnull, "rb") as source:
        process = subprocess.Popen(list(map(str, command)), stdin=source, stdout=out, stderr=out, env=ENV)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        out.seek(0)
        output = out.read()
    if status:
        raise SystemExit(f"{command} failed:\n{output[-3000:]}")
    return Run(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
