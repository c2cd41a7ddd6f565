"""The models behind the metrics. Each is loaded on first use, and sees each distinct text once."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from fairseq_irony import pretrained
from fairseq_irony.evaluation.fluency import Surprisal
from fairseq_irony.evaluation.measures import Array, Judges, Texts

SIMILARITY_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-360M"
_AT_ONCE = 512  # texts, between two steps of the progress bar


@dataclass(frozen=True)
class Models:
    judge: Path = pretrained.DETECTOR
    similarity: str = SIMILARITY_MODEL
    language: str = LANGUAGE_MODEL

    def names(self, measures: Sequence[str]) -> dict[str, str]:
        """Those behind `measures`, for a signature. A checkpoint goes by a hash of its bytes."""
        names = {"judge": _hashed(self.judge)} if "style" in measures else {}
        if any(measure.startswith("senti") for measure in measures):
            names["senti"] = _hashed(*pretrained.SENTIMENT.values())
        if "similarity" in measures:
            names["similarity"] = self.similarity
        if "fluency" in measures:
            names["fluency"] = self.language
        return names

    def judges(self, device: Callable[[], Any]) -> Judges:
        """`device` is asked only when a model is needed, since asking imports torch."""
        panel = _Panel(self, device)
        return Judges(panel.in_style, panel.sentiment, panel.vectors, panel.surprisal)


class _Remembered:
    """A model's answers, so that it sees each distinct text once."""

    def __init__(self, answer: Callable[[list[str]], Iterable[Any]], name: str) -> None:
        self.answer, self.name = answer, name
        self.known: dict[str, Any] = {}

    def __call__(self, texts: Texts) -> list[Any]:
        new = sorted({text for text in texts if text not in self.known}, key=lambda text: (len(text), text))
        with tqdm(desc=self.name, total=len(new), unit=" lines", delay=3, leave=False, disable=None) as progress:
            for start in range(0, len(new), _AT_ONCE):
                part = new[start : start + _AT_ONCE]
                self.known.update(zip(part, self.answer(part), strict=True))
                progress.update(len(part))
        return [self.known[text] for text in texts]


class _Panel:
    """The four functions of `Judges`, and under them the models that they load."""

    def __init__(self, models: Models, device: Callable[[], Any]) -> None:
        self.models, self.device = models, device
        self._sentiments: dict[str, _Remembered] = {}  # by style

    def in_style(self, texts: Texts, styles: Texts) -> list[bool]:
        labels = {style: self._judge.label_for(style) for style in set(styles)}
        return [verdict.label == labels[style] for verdict, style in zip(self._verdicts(texts), styles, strict=True)]

    def sentiment(self, texts: Texts, styles: Texts) -> list[float]:
        """Each text is scored by the sentiment classifier of its style."""
        scores = {}
        for style in set(styles):
            of_style = [text for text, its_style in zip(texts, styles, strict=True) if its_style == style]
            scores[style] = dict(zip(of_style, self._sentiment_of(style)(of_style), strict=True))
        return [scores[style][text] for text, style in zip(texts, styles, strict=True)]

    def vectors(self, texts: Texts) -> Array:
        return np.array(self._encoder(texts), dtype=np.float64)

    def surprisal(self, texts: Texts) -> list[Surprisal]:
        return self._language_model(texts)

    # The imports are local, so that the metrics that need no model need no torch.

    @cached_property
    def _judge(self) -> Any:
        return self._classifier(self.models.judge)

    @cached_property
    def _verdicts(self) -> _Remembered:
        return _Remembered(self._judge.detect, "judge")

    def _sentiment_of(self, style: str) -> _Remembered:
        if style not in self._sentiments:
            classifier = self._classifier(pretrained.SENTIMENT[style])
            self._sentiments[style] = _Remembered(classifier.standardised, f"{style} sentiment")
        return self._sentiments[style]

    def _classifier(self, path: Path) -> Any:
        from fairseq_irony.classifying.frozen import load_frozen

        return load_frozen(path, self.device())

    @cached_property
    def _encoder(self) -> _Remembered:
        device = self.device()
        from fairseq_irony.models.scorers import SentenceEncoder

        encoder = SentenceEncoder(self.models.similarity, device)
        return _Remembered(lambda texts: encoder(texts).numpy(), self.models.similarity)

    @cached_property
    def _language_model(self) -> _Remembered:
        device = self.device()
        from fairseq_irony.models.scorers import LanguageModel

        model = LanguageModel(self.models.language, device)
        return _Remembered(lambda texts: starmap(Surprisal, model(texts)), self.models.language)


def _hashed(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:8]
