"""Batches of token sequences with little padding, and running them on every core."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")

BATCH_TOKENS = 2048
ONE_CORE_TOKENS = 384  # a layer's activations then stay in the core's own cache


def by_length(lengths: Sequence[int], pad: bool, tokens: int = BATCH_TOKENS) -> Iterator[list[int]]:
    """Indices in batches of about so many `tokens`, longest first. One ends where padding would be a fifth of a row."""
    order = sorted(range(len(lengths)), key=lambda i: -lengths[i])
    done = 0
    while done < len(order):
        longest = lengths[order[done]]
        shortest = 0.8 * longest - 2 if pad else longest
        batch = [i for i in order[done : done + max(1, tokens // longest)] if lengths[i] >= shortest]
        yield batch
        done += len(batch)


def run_batches(run: Callable[[Batch], Result], batches: Iterable[Batch], at_once: bool) -> list[tuple[Batch, Result]]:
    """Each with its result. `at_once` gives each core a batch of its own, so that Python's share overlaps the rest."""
    waiting = list(batches)
    threads = min(cores(), len(waiting)) if at_once else 1
    if threads <= 1:
        return [(batch, run(batch)) for batch in waiting]
    with ThreadPoolExecutor(threads) as pool:
        return list(zip(waiting, pool.map(run, waiting), strict=True))


def cores() -> int:
    """As many as torch would use, without importing it."""
    if torch := sys.modules.get("torch"):
        return int(torch.get_num_threads())
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(asked))
    return available_cores()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
