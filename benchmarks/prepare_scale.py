"""Time and peak memory of `prepare` at growing sizes: prepare_scale.py FILE LINES...

Each line joins the first half of one tweet in FILE to the second half of another, so few are copies.
Memory is the sum over all of its processes, with shared pages counted once. Linux only.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random

from fairseq_irony.io.lines import read_lines


def megabytes(pid: int) -> float:
    with suppress(OSError):  # a worker may end at any moment
        own = sum(map(int, re.findall(r"^Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)))
        children = [
            int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
        ]
        return own / 1024 + sum(map(megabytes, children))
    return 0


def main(path: Path, sizes: list[int]) -> None:
    tweets, rng = [line.split() for line in read_lines(path)], Random(1)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            with open(f"{folder}/raw.txt", "w", encoding="utf-8") as file:
                for _ in range(size):
                    first, second = rng.choices(tweets, k=2)
                    print(*first[: len(first) // 2], *second[len(second) // 2 :], file=file)
            start, cpu_start, peak = time.perf_counter(), sum(os.times()[2:4]), 0.0
            command = ["fairseq-irony", "prepare", f"{folder}/raw.txt", "--out", f"{folder}/out"]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                while process.poll() is None:
                    peak = max(peak, megabytes(process.pid))
                    time.sleep(0.5)
            if process.returncode:
                sys.exit(process.returncode)
            wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - cpu_start
            print(f"{size:10,} lines {wall:8.1f} s {cpu:8.1f} CPU s {peak:8.0f} MB", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]])
