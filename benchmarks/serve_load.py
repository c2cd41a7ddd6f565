"""Many clients at once on `fairseq-irony serve`, beside the command on the same lines: text, speed and memory.

It exits with 1 if a request fails or a text differs. It needs Linux. The command and the server both get every core.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from typing import Any, NamedTuple

from timing import ENV, measure

from fairseq_irony.io.lines import read_lines
from fairseq_irony.tokens.batching import available_cores

WRITTEN = Path(__file__).parents[1] / "examples" / "irony" / "written" / "sincere"
FILES = [WRITTEN / name for name in ("complaints.txt", "news.txt", "plain.txt")]
# They make the command load all that it ever loads, which is not to be counted against it.
STARTERS = ["I hate queues.", "Ich warte wirklich nicht gerne stundenlang auf verspätete Züge."]
COMPARED = {"rewrite": "rewrite", "detect": "prediction"}  # by route, the field that must be the command's


@dataclass
class Tally:
    """What one client saw."""

    wrong: int = 0  # lines
    errors: int = 0  # requests
    waits: list[float] = field(default_factory=list)  # seconds, for each request that was answered


class Load(NamedTuple):
    tallies: list[Tally]
    seconds: float
    megabytes: list[int]  # of the server, at even intervals


def run_command(task: str, lines: list[str]) -> tuple[dict[str, str], float]:
    """Each line's answer, and the lines in a second, without the time that it takes to start."""
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "lines.txt"), Path(folder, "out.jsonl")
        seconds = []
        for some in STARTERS, STARTERS, STARTERS + lines:  # the first may have to fill the cache
            path.write_text("".join(f"{line}\n" for line in some), "utf-8")
            start = time.monotonic()
            measure("fairseq-irony", task, path, "--json", "--out", out, cores=available_cores())
            seconds.append(time.monotonic() - start)
        answers = [json.loads(record)[COMPARED[task]] for record in read_lines(out)]
    return dict(zip(lines, answers[len(STARTERS) :], strict=True)), len(lines) / (seconds[2] - seconds[1])


@contextmanager
def serving(task: str, clients: int) -> Iterator[tuple[str, int]]:
    """The address and the process id of a server on a free port."""
    model = "--rewriter" if task == "rewrite" else "--detector"
    command = ["fairseq-irony", "serve", "--port", "0", model, "default", "--queue", str(2 * clients)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=ENV) as server:
        try:
            assert server.stderr
            if not (line := server.stderr.readline()).startswith("Serving on "):
                raise SystemExit(f"the server did not start: {line}")
            yield line.strip().partition("http://")[2], server.pid
        finally:
            server.terminate()


def client(address: str, task: str, requests: Iterator[list[str]], wanted: dict[str, str], until: float) -> Tally:
    tally = Tally()
    with closing(HTTPConnection(address, timeout=120)) as connection:
        while (start := time.monotonic()) < until:
            texts = next(requests)
            results = post(connection, task, texts)
            if results is None:
                tally.errors += 1
                continue
            tally.waits.append(time.monotonic() - start)
            tally.wrong += sum(r[COMPARED[task]] != wanted[text] for text, r in zip(texts, results, strict=True))
    return tally


def post(connection: HTTPConnection, task: str, texts: list[str]) -> Any:
    """The results, or None for any failure."""
    try:
        body = json.dumps({"texts": texts}).encode()
        connection.request("POST", f"/{task}", body, {"Content-Type": "application/json"})
        return json.load(connection.getresponse()).get("results")
    except (OSError, HTTPException, ValueError):
        connection.close()
        return None


def requests_of(lines: list[str], size: int) -> Iterator[list[str]]:
    endless = cycle(lines)
    while True:
        yield list(islice(endless, size))


def megabytes(pid: int) -> int:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]) // 1024


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=COMPARED, default="rewrite")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--texts", type=int, nargs="+", default=[1, 16], help="in a request; a run for each number")
    parser.add_argument("--files", type=Path, nargs="+", default=FILES, help="the lines to send")
    parser.add_argument("--lines", type=int, default=2000, help="the most to take from them")
    return parser.parse_args()


def load(options: argparse.Namespace, address: str, pid: int, wanted: dict[str, str], size: int) -> Load:
    # Each client has lines of its own. A detector reads a repeated line only once, which would flatter the server.
    shares = [list(wanted)[number :: options.clients] for number in range(options.clients)]
    start = time.monotonic()
    with ThreadPoolExecutor(options.clients) as pool:
        until = start + options.seconds
        running = [pool.submit(client, address, options.task, requests_of(s, size), wanted, until) for s in shares]
        memory = []
        for _ in range(6):
            time.sleep(options.seconds / 6)
            memory.append(megabytes(pid))
    return Load([future.result() for future in running], time.monotonic() - start, memory)


def main() -> None:
    options = parse_options()
    lines = sorted({line for path in options.files for line in read_lines(path)})
    Random(1).shuffle(lines)
    lines = lines[: options.lines]
    if len(lines) < options.clients * max(options.texts):
        raise SystemExit("too few different lines for so many clients and texts")
    wanted, rate = run_command(options.task, lines)

    print(f"The command: {rate:.0f} lines a second. The server, with {options.clients} clients:\n")
    print("| Texts a request | Lines/s | Of the command | Median wait | Errors | Wrong | MB, over time |")
    print("|---|---|---|---|---|---|---|")
    failures = 0
    with serving(options.task, options.clients) as (address, pid):
        for size in options.texts:
            tallies, seconds, memory = load(options, address, pid, wanted, size)
            waits = [wait for tally in tallies for wait in tally.waits]
            errors, wrong = sum(tally.errors for tally in tallies), sum(tally.wrong for tally in tallies)
            done = size * len(waits)
            speeds = [f"{done / seconds:.0f}", f"{done / seconds / rate:.0%}"]
            cells = [size, *speeds, f"{median(waits or [0]):.2f} s", errors, wrong, " ".join(map(str, memory))]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)
            failures += errors + wrong
    raise SystemExit(1 if failures else 0)


if __name__ == "__main__":
    main()
