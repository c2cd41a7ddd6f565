"""A classifier's metrics on a labelled table, each with its 95% bootstrap interval."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fairseq_irony.classifying import tallies
from fairseq_irony.classifying.verdicts import Verdict
from fairseq_irony.io import labelled

RESAMPLES = 1000


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f}–{self.high:.3f})"


def right_answers(examples: Sequence[labelled.Example], labels: Sequence[str]) -> Tensor:
    """Each row's class, or with no `labels`, its real-valued score."""
    return torch.tensor(labelled.class_indices(examples, labels) if labels else list(map(labelled.score, examples)))


def score_verdicts(verdicts: Sequence[Verdict], truth: Tensor, labels: Sequence[str]) -> dict[str, Interval]:
    if not labels:
        return score_values(torch.tensor([verdict.score for verdict in verdicts]), truth)
    probabilities = torch.tensor([list(verdict.probabilities.values()) for verdict in verdicts], dtype=torch.float64)
    predicted = torch.tensor([labels.index(verdict.label) for verdict in verdicts])
    return score_classes(probabilities.log(), predicted, truth)


def score_values(predicted: Tensor, truth: Tensor) -> dict[str, Interval]:
    return _resampled(lambda rows: tallies.score_metrics(**tallies.tally_scores(predicted[rows], truth[rows])), truth)


def score_classes(logits: Tensor, predicted: Tensor, truth: Tensor) -> dict[str, Interval]:
    """Where every row is of one class, only the accuracy means anything."""
    cells = tallies.class_cells(logits, predicted, truth)
    found = _resampled(lambda rows: tallies.class_metrics(**tallies.tally_cells(cells[rows])), truth)
    return found if len(truth.unique()) > 1 else {"accuracy": found["accuracy"]}


def _resampled(measure: Callable[[Tensor], dict[str, float]], truth: Tensor) -> dict[str, Interval]:
    """`measure` takes the numbers of the rows to count."""
    rng, count = torch.Generator().manual_seed(1), len(truth)
    samples = [list(measure(torch.randint(count, (count,), generator=rng)).values()) for _ in range(RESAMPLES)]
    lows, highs = np.percentile(samples, [2.5, 97.5], axis=0).tolist()
    whole = measure(torch.arange(count))
    return {name: Interval(whole[name], low, high) for name, low, high in zip(whole, lows, highs, strict=True)}
