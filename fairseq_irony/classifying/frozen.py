"""A trained classifier as a frozen function of texts, for rewards, for judging, and under `Detector`."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import torch

from fairseq_irony.checkpoints.loading import load_models
from fairseq_irony.classifying.verdicts import Verdict, classify_texts
from fairseq_irony.errors import InputError
from fairseq_irony.io.labelled import label_key
from fairseq_irony.models.classifier import Classifier


class FrozenClassifier:
    """Not a module, so that whatever holds it neither trains it nor saves it."""

    def __init__(self, task: Any, model: Classifier) -> None:
        self.task, self.model = task, model

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes, in order. A model of a real-valued score has none."""
        return tuple(self.task.labels)

    @property
    def threshold(self) -> float:
        """Of two labels, the probability from which a text gets the second: 0.5, unless one was fitted."""
        return float(self.task.threshold)

    def detect(self, texts: Iterable[str], threshold: float | None = None) -> list[Verdict]:
        return classify_texts(self.model, self.labels, list(texts), self.threshold if threshold is None else threshold)

    def label_for(self, style: str) -> str:
        for label in self.labels:
            if label_key(label) == label_key(style):
                return label
        raise InputError(f"the classifier's labels are {', '.join(self.labels) or 'scores'}, and not {style!r}")

    def standardised(self, texts: Iterable[str]) -> list[float]:
        """P(second label) minus the threshold: STD in Zhu et al., section 4.2.2."""
        return [verdict.score - self.threshold for verdict in self.detect(texts)]


def load_frozen(path: str | PathLike[str], device: torch.device) -> FrozenClassifier:
    with torch.random.fork_rng([]):  # building a model draws numbers, and a resumed run must draw the same
        (model,), _, task = load_models([str(path)], task_name="text_classification")
    model.to(device).make_generation_fast_()
    return FrozenClassifier(task, model)
