"""Several systems' scores, with bootstrap intervals and a paired test (Koehn 2004)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fairseq_irony.evaluation.measures import Array, Measures
from fairseq_irony.evaluation.metrics import METRICS, measures_of

RESAMPLES = 1000
SEED = 1


class Score(NamedTuple):
    value: float
    low: float  # a 95% interval
    high: float
    p: float | None  # two-sided, for the difference from the first system


def compare(systems: Mapping[str, Measures], metrics: Sequence[str]) -> dict[str, dict[str, Score]]:
    """Each system's score in each metric. All see the same resampled lines, which is what pairs the test."""
    scores: dict[str, dict[str, Score]] = {}
    first: dict[str, Array] = {}
    for system, measures in systems.items():
        sums = _resampled_sums(measures, measures_of(metrics))
        scores[system] = {}
        for name in metrics:
            values = np.array([METRICS[name].value(draw) for draw in sums])  # the lines as they are, then resampled
            gains = values - first.setdefault(name, values)
            p = (1 + np.sum(abs(gains[1:] - gains[0]) >= abs(gains[0]))) / (1 + RESAMPLES)
            low, high = np.percentile(values[1:], [2.5, 97.5]).tolist()
            scores[system][name] = Score(float(values[0]), low, high, None if first[name] is values else float(p))
    return scores


def _resampled_sums(measures: Measures, names: Sequence[str]) -> list[dict[str, Array]]:
    count = len(measures.outputs)
    parts = {"lines": np.ones((count, 1))} | {name: measures[name] for name in names}
    table = np.hstack(list(parts.values()))
    edges = np.cumsum([part.shape[1] for part in parts.values()])[:-1]
    rng = np.random.default_rng(SEED)
    draws = (np.bincount(rng.integers(count, size=count), minlength=count) @ table for _ in range(RESAMPLES))
    return [dict(zip(parts, np.split(row, edges), strict=True)) for row in [table.sum(axis=0), *draws]]
