"""Measuring a command by itself, by default on one core."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

# The peer's checkpoints hold a Namespace, and are written by this benchmark.
ENV = os.environ | {"RAYON_NUM_THREADS": "1", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}


def hide_avx512(folder: Path) -> None:
    """From now on, each command runs as on a CPU that has only AVX2."""
    library = folder / "as_avx2.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("as_avx2.c")], check=True)
    ENV["LD_PRELOAD"] = str(library)


def use_gpu() -> None:
    """From now on, each command runs on the GPU, and is timed by the clock on the wall."""
    ENV["BENCH_DEVICE"] = "cuda"


# These two are for the command that is being measured.
DEVICE = os.environ.get("BENCH_DEVICE", "cpu")
clock = time.process_time if DEVICE == "cpu" and os.environ.get("OMP_NUM_THREADS") == "1" else time.perf_counter


class Run(NamedTuple):
    output: str
    seconds: float  # of CPU time, which a busy machine changes least
    megabytes: float  # at the peak


def measure(*command: Any, stdin: Path | None = None, cores: int = 1) -> Run:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as out, open(stdin or os.devnull, "rb") as source:
        env = ENV | {"OMP_NUM_THREADS": str(cores)}
        process = subprocess.Popen(list(map(str, command)), stdin=source, stdout=out, stderr=out, env=env)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        out.seek(0)
        output = out.read()
    if status:
        raise SystemExit(f"{command} failed:\n{output[-3000:]}")
    return Run(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
