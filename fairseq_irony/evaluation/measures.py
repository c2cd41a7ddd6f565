"""What is measured of each line. Every metric is a function of these, summed over lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from fairseq_irony.evaluation import edit_score, failures, fluency
from fairseq_irony.evaluation.cases import Cases
from fairseq_irony.text.settings import IRONY

Array = NDArray[np.float64]
Texts = Sequence[str]


@dataclass(frozen=True)
class Judges:
    """The models, as functions. Each is called only if a metric needs it."""

    in_style: Callable[[Texts, Texts], Sequence[bool]]  # of texts and styles: whether each text is in its style
    sentiment: Callable[[Texts, Texts], Sequence[float]]  # likewise: P(positive) minus that style's threshold
    vectors: Callable[[Texts], Array]  # (N, C), of unit length
    surprisal: Callable[[Texts], Sequence[fluency.Surprisal]]


class Shared:
    """What all systems have in common."""

    def __init__(self, cases: Cases, judges: Judges, tokenize: str = "13a") -> None:
        self.cases, self.judges, self.tokenize = cases, judges, tokenize

    @cached_property
    def self_bleu(self) -> BLEU:
        return BLEU(tokenize=self.tokenize, force=True, references=[self.cases.sources])

    @cached_property
    def bleu(self) -> BLEU:
        return BLEU(tokenize=self.tokenize, force=True, references=self._references)

    @cached_property
    def chrf(self) -> CHRF:
        return CHRF(references=self._references)

    @cached_property
    def _references(self) -> list[Any]:
        """Of the lines that have any, padded with None. To sacreBLEU a blank is a reference of no words, against
        which no rewrite is too short."""
        return list(zip_longest(*filter(None, self.cases.line_references)))

    @cached_property
    def spoken(self) -> list[list[str]]:
        return list(map(failures.spoken, self.cases.sources))

    @cached_property
    def bag(self) -> Callable[[str], edit_score.Bag]:
        return edit_score.bag_for(self.cases.sources)

    @cached_property
    def bags(self) -> list[tuple[edit_score.Bag, list[edit_score.Bag]]]:
        rows = zip(self.cases.sources, self.cases.line_references, strict=True)
        return [(self.bag(source), list(map(self.bag, references))) for source, references in rows]


class Measures:
    """One system's. Each has a row for each line."""

    def __init__(self, shared: Shared, outputs: Texts) -> None:
        self.shared, self.outputs = shared, outputs
        self.cases, self.judges = shared.cases, shared.judges

    def __getitem__(self, name: str) -> Array:
        return np.asarray(getattr(self, name), dtype=np.float64).reshape(len(self.outputs), -1)

    @cached_property
    def _filled(self) -> NDArray[np.bool_]:
        """An empty line is in no style, keeps nothing and is not fluent."""
        return np.array([bool(text.strip()) for text in self.outputs])

    @cached_property
    def _spoken(self) -> list[tuple[list[str], list[str]]]:
        return list(zip(self.shared.spoken, map(failures.spoken, self.outputs), strict=True))

    @cached_property
    def style(self) -> Any:
        return self._filled & np.array(self.judges.in_style(self.outputs, self.cases.styles))

    @cached_property
    def similarity(self) -> Any:
        cosine = (self.judges.vectors(self.cases.sources) * self.judges.vectors(self.outputs)).sum(axis=1)
        return self._filled * cosine.clip(0, 1)

    @cached_property
    def fluency(self) -> Any:
        lines = zip(self.judges.surprisal(self.cases.sources), self.judges.surprisal(self.outputs), strict=True)
        return self._filled & np.array([fluency.strain(*line) <= fluency.MARGIN for line in lines])

    @cached_property
    def j(self) -> Any:
        return self.style * self.similarity * self.fluency

    @cached_property
    def unchanged(self) -> list[bool]:
        return [failures.is_unchanged(*line) for line in self._spoken]

    @cached_property
    def repetition(self) -> list[bool]:
        return [failures.has_new_repetition(*line) for line in self._spoken]

    @cached_property
    def _sentiments(self) -> tuple[Any, Any]:
        """Each text is read by the classifier of the style that it should have (section 4.2.2)."""
        others = [IRONY[1 - IRONY.index(style)] for style in self.cases.styles]
        before = self.judges.sentiment(self.cases.sources, others)
        return np.array(before), np.array(self.judges.sentiment(self.outputs, self.cases.styles))

    @cached_property
    def senti_delta(self) -> Any:
        before, after = self._sentiments
        return np.where(self._filled, abs(before - after), 1)

    @cached_property
    def senti_acc(self) -> Any:
        before, after = self._sentiments
        return self._filled & ((before >= 0) == (after >= 0))

    @cached_property
    def self_bleu(self) -> Any:
        return self.shared.self_bleu._extract_corpus_statistics(self.outputs, None)

    @cached_property
    def bleu(self) -> Any:
        return self._against_references(self.shared.bleu)

    @cached_property
    def chrf(self) -> Any:
        return self._against_references(self.shared.chrf)

    def _against_references(self, metric: BLEU | CHRF) -> Array:
        """sacreBLEU's counts. A line with no reference has zeros, and so adds nothing to the score."""
        scored = [bool(references) for references in self.cases.line_references]
        counts = metric._extract_corpus_statistics(list(compress(self.outputs, scored)), None)
        rows = np.zeros((len(scored), len(counts[0])))
        rows[scored] = counts
        return rows

    @cached_property
    def edit(self) -> list[tuple[float, bool]]:
        """The score, and whether the line has one."""
        lines = zip(self.shared.bags, map(self.shared.bag, self.outputs), strict=True)
        scores = (edit_score.edit_score(source, rewrite, references) for (source, references), rewrite in lines)
        return [(score or 0.0, score is not None) for score in scores]
