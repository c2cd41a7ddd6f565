"""A trained classifier as a frozen function of texts, for rewards, for judging, and under `Detector`."""

from collections.abc import Iterable
from os import PathLike

from fairseq_irony.classifying.verdicts import Verdict, classify_texts
from fairseq_irony.engines.classifier import GraphClassifier
from fairseq_irony.engines.opened import Opened
from fairseq_irony.errors import InputError
from fairseq_irony.io.labelled import label_key
from fairseq_irony.tokens.reader import Judge


class FrozenClassifier:
    """Not a module, so that whatever holds it neither trains it nor saves it."""

    model: Judge
    labels: tuple[str, ...]  # the classes, in order. A model of a real-valued score has none
    threshold: float  # of two labels, the probability from which a text gets the second: 0.5, unless one was fitted

    def __init__(self, opened: Opened) -> None:
        if opened.graphs:
            self.model = graph = GraphClassifier(opened.graphs)
            self.labels, self.threshold = graph.labels, graph.threshold
        else:
            task, self.model = opened.in_torch
            self.labels, self.threshold = tuple(task.labels), float(task.threshold)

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


def load_frozen(path: str | PathLike[str], device: object) -> FrozenClassifier:
    """`device` is torch's, or its name."""
    return FrozenClassifier(Opened(path, "text_classification", str(device)))
