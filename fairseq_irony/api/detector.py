"""`Detector`: a classifier's checkpoint, ready to score text."""

import math
from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path

from fairseq_irony import pretrained
from fairseq_irony.api.pickling import FromCheckpoint
from fairseq_irony.api.texts import answer_each
from fairseq_irony.classifying.frozen import FrozenClassifier
from fairseq_irony.classifying.verdicts import Explanation, Sentence, Verdict, classify_sentences
from fairseq_irony.errors import InputError


class Detector(FrozenClassifier, FromCheckpoint):
    """`Detector.load().probability(["Oh great, more rain."])`"""

    @classmethod
    def load(
        cls,
        path: str | PathLike[str] | None = None,
        device: str | None = None,
        backbone: str | PathLike[str] | None = None,
        full_precision: bool = False,
    ) -> "Detector":
        """The bundled detector, the bundled "large", or the checkpoint at `path`.

        `backbone` is a folder to take the pretrained encoder from, in place of a download.
        `full_precision` keeps that encoder in float32, on a CPU that would run it in bfloat16 or 8 bits.
        """
        given = {"full_precision": full_precision, "backbone": backbone and str(Path(backbone).absolute())}
        overrides = {name: value for name, value in given.items() if value}
        return cls._open(pretrained.classifier_path(path), "text_classification", device, **overrides)

    def probability(self, texts: Iterable[str], label: str | None = None, progress: bool = False) -> list[float]:
        """For each text, the probability of `label`: by default the second of two, here ironic. A blank gets 0."""
        if not self.labels:
            raise InputError("this model gives a real-valued score, not a probability: use detect()")
        if label is None and len(self.labels) == 2:
            label = self.labels[1]
        if label not in self.labels:
            raise InputError(f"name one of this model's labels: {', '.join(self.labels)}")
        verdicts = self.detect(texts, progress=progress)
        return [verdict.probabilities.get(label, 0.0) if verdict else math.nan for verdict in verdicts]

    def detect(self, texts: Iterable[str], threshold: float | None = None, progress: bool = False) -> list[Verdict]:
        """Each text's label, score and probabilities. `threshold` takes the place of the model's own."""
        return answer_each(texts, partial(super().detect, threshold=self._checked(threshold)), progress)

    def explain(
        self, texts: Iterable[str], threshold: float | None = None, progress: bool = False
    ) -> list[Explanation]:
        """Each text's verdict, and its sentences."""
        if len(self.labels) != 2:
            raise InputError("sentences are judged only by a model with two labels")
        explain = partial(classify_sentences, self.model, self.labels, threshold=self._checked(threshold))
        return answer_each(texts, explain, progress)

    def sentences(self, texts: Iterable[str], progress: bool = False) -> list[list[Sentence]]:
        """For each text, the start, end and probability of each of its sentences."""
        return [found and found.sentences for found in self.explain(texts, progress=progress)]

    def _checked(self, threshold: float | None) -> float:
        if threshold is None:
            return self.threshold
        if len(self.labels) != 2:
            raise InputError("a threshold needs a model with two labels")
        if not 0 <= threshold <= 1:
            raise InputError(f"the threshold is a probability from 0 to 1, not {threshold}")
        return threshold
