"""Texts in, labels out: the one function behind `detect`, `Detector` and fairseq's commands."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from fairseq_irony.data.batching import map_windows
from fairseq_irony.models.classifier import Classifier, join_windows

_TEXTS_AT_ONCE = 4096


class Verdict(NamedTuple):
    label: str  # empty for a blank text, and from a model of a real-valued score
    score: float  # P(second label) of two, P(label) of more, or the real-valued score; 0 for a blank text
    probabilities: dict[str, float]  # of every label


def classify_texts(
    model: Classifier, labels: Sequence[str], texts: Sequence[str], threshold: float = 0.5
) -> list[Verdict]:
    """Of two labels, a text gets the second if its probability is at least `threshold`."""
    distinct = [text for text in dict.fromkeys(texts) if text.strip()]
    logits = text_logits(model, distinct)
    rows = dict(zip(distinct, (logits.softmax(dim=1) if labels else logits).tolist(), strict=True))
    return [_verdict(rows[text], labels, threshold) if text in rows else Verdict("", 0.0, {}) for text in texts]


@torch.no_grad()
def text_logits(model: Classifier, texts: Sequence[str]) -> Tensor:
    """(len(texts), K), on the CPU."""
    parts = [_logits(model, texts[i : i + _TEXTS_AT_ONCE]) for i in range(0, len(texts), _TEXTS_AT_ONCE)]
    return torch.cat([torch.empty(0, len(model.logit_shift)), *parts])


def _logits(model: Classifier, texts: Sequence[str]) -> Tensor:
    cut = model.windows(texts)
    windows = [window for text in cut for window in text]
    logits = map_windows(
        lambda **net_input: model(**net_input)[0], windows, model.logit_shift.device, not model.padding_matters
    )
    return join_windows(logits, torch.tensor([len(text) for text in cut]))


def _verdict(row: list[float], labels: Sequence[str], threshold: float) -> Verdict:
    if not labels:
        return Verdict("", row[0], {})
    probabilities = dict(zip(labels, row, strict=True))
    if len(labels) == 2:
        return Verdict(labels[row[1] >= threshold], row[1], probabilities)
    return Verdict(labels[row.index(max(row))], max(row), probabilities)
