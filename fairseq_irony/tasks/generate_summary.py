"""The last line of fairseq-generate for a classifier, where it would print BLEU."""

import re
from dataclasses import dataclass
from statistics import fmean

from fairseq.dataclass import FairseqDataclass
from fairseq.scoring import BaseScorer, register_scorer

SCORE_FORMAT = "{:.4f}"
_is_score = re.compile(r"-?\d+\.\d{4}").fullmatch


@dataclass
class LabelScorerConfig(FairseqDataclass):
    pass


@register_scorer("labels", dataclass=LabelScorerConfig)
class LabelScorer(BaseScorer):
    def score(self) -> float:
        pairs = zip(self.ref, self.pred, strict=True)
        return fmean((float(ref) - float(pred)) ** 2 if self._real_valued else ref == pred for ref, pred in pairs)

    def result_string(self) -> str:
        return f"{'MSE' if self._real_valued else 'accuracy'} = {self.score():.4f}"

    def add_string(self, ref: str, pred: str) -> None:
        super().add_string(ref, pred)
        self._real_valued = bool(_is_score(pred))
