"""Texts in, labels out: the one function behind `detect`, `Detector` and fairseq's commands."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from fairseq_irony.data.labelled import batch_windows
from fairseq_irony.models.classifier import Classifier, join_windows

BATCH_TOKENS = 2048
_TEXTS_AT_ONCE = 4096


class Verdict(NamedTuple):
    label: str  # empty for a blank text, and from a model of a real-valued score
    score: float  # P(second label) of two, P(label) of more, or the real-valued score; 0 for a blank text
    probabilities: dict[str, float]  # of every label


def classify_texts(
    model: Classifier, labels: Sequence[str], texts: Sequence[str], threshold: float = 0.5
) -> list[Verdict]:
    """Of two labels, a text gets the second if its probability is at least `threshold`."""
    logits = text_logits(model, [text for text in texts if text.strip()])
    rows = iter((logits.softmax(dim=1) if labels else logits).tolist())
    return [_verdict(next(rows), labels, threshold) if text.strip() else Verdict("", 0.0, {}) for text in texts]


@torch.no_grad()
def text_logits(model: Classifier, texts: Sequence[str]) -> Tensor:
    """(len(texts), K), on the CPU."""
    parts = [_logits(model, texts[i : i + _TEXTS_AT_ONCE]) for i in range(0, len(texts), _TEXTS_AT_ONCE)]
    return torch.cat([torch.empty(0, len(model.logit_shift)), *parts])


def _logits(model: Classifier, texts: Sequence[str]) -> Tensor:
    cut = model.windows(texts)
    windows = [window for text in cut for window in text]
    order = sorted(range(len(windows)), key=lambda i: -len(windows[i]))
    logits = torch.empty(len(windows), len(model.logit_shift))
    done = 0
    while done < len(order):
        longest = len(windows[order[done]])
        # A batch ends where padding would take over a fifth of a row.
        batch = [
            i for i in order[done : done + max(1, BATCH_TOKENS // longest)] if len(windows[i]) + 2 >= 0.8 * longest
        ]
        net_input = batch_windows([windows[i] for i in batch])
        logits[batch] = model(**{key: value.to(model.logit_shift.device) for key, value in net_input.items()})[0].cpu()
        done += len(batch)
    return join_windows(logits, torch.tensor([len(text) for text in cut]))


def _verdict(row: list[float], labels: Sequence[str], threshold: float) -> Verdict:
    if not labels:
        return Verdict("", row[0], {})
    probabilities = dict(zip(labels, row, strict=True))
    if len(labels) == 2:
        return Verdict(labels[row[1] >= threshold], row[1], probabilities)
    return Verdict(labels[row.index(max(row))], max(row), probabilities)
