"""The models behind the metrics. Each is loaded on first use, and sees each distinct text once."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from fairseq_irony import pretrained
from fairseq_irony.evaluation.measures import Array, Judges, Texts

SIMILARITY_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "distilbert/distilgpt2"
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
        return names | {k: v for k, v in [("similarity", self.similarity), ("fluency", self.language)] if k in measures}

    def judges(self, device: Callable[[], Any]) -> Judges:
        """`device` is asked before torch is imported, which the metrics without a model never do."""

        @cache
        def classifier(path: Path) -> Any:
            where = device()
            from fairseq_irony.decoding.labeller import load_labeller

            return load_labeller(path, where)

        verdicts = _remembered(lambda texts: classifier(self.judge).detect(texts), "judge")

        def in_style(texts: Texts, styles: Texts) -> list[bool]:
            labels = {style: classifier(self.judge).label_for(style) for style in set(styles)}
            return [verdict.label == labels[style] for verdict, style in zip(verdicts(texts), styles, strict=True)]

        @cache
        def standardised(style: str) -> Callable[[Texts], list[Any]]:
            return _remembered(classifier(pretrained.SENTIMENT[style]).standardised, f"{style} sentiment")

        def sentiment(texts: Texts, styles: Texts) -> list[float]:
            scores = {}
            for style in set(styles):
                part = [text for text, its in zip(texts, styles, strict=True) if its == style]
                scores[style] = iter(standardised(style)(part))
            return [next(scores[style]) for style in styles]

        @cache
        def scorer(kind: str, name: str) -> Callable[[Texts], list[Any]]:
            where = device()
            from fairseq_irony.models import scorers

            model = getattr(scorers, kind)(name, where)
            return _remembered(lambda texts: model(texts).numpy(), name)

        def rows(kind: str, name: str, texts: Texts) -> Array:
            return np.array(scorer(kind, name)(texts), dtype=np.float64)

        vectors = partial(rows, "SentenceEncoder", self.similarity)
        return Judges(in_style, sentiment, vectors, partial(rows, "LanguageModel", self.language))


def _remembered(function: Callable[[list[str]], Iterable[Any]], name: str) -> Callable[[Texts], list[Any]]:
    known: dict[str, Any] = {}

    def answer(texts: Texts) -> list[Any]:
        new = sorted({text for text in texts if text not in known}, key=lambda text: (len(text), text))
        with tqdm(desc=name, total=len(new), unit=" lines", delay=3, leave=False, disable=None) as progress:
            for start in range(0, len(new), _AT_ONCE):
                part = new[start : start + _AT_ONCE]
                known.update(zip(part, function(part), strict=True))
                progress.update(len(part))
        return [known[text] for text in texts]

    return answer


def _hashed(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:8]
