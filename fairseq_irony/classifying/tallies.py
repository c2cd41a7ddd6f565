"""A classifier's scores over a whole split, from tallies that can be summed over batches and machines."""

import torch
from torch import Tensor

CLASS_METRICS = ("accuracy", "precision", "recall", "f1", "f1_positive", "auc")
SCORE_METRICS = ("cosine", "mse")
_BINS = 2048


def tally_classes(logits: Tensor, targets: Tensor) -> dict[str, Tensor]:
    """For logits, (B, K): the confusion matrix, and each class's log-odds in a histogram for yes and for no."""
    return tally_cells(class_cells(logits, logits.argmax(dim=1), targets))


def class_cells(logits: Tensor, predicted: Tensor, targets: Tensor) -> Tensor:
    """Where each row counts, (B, 1 + K): its cell of the confusion matrix, then of each class's histogram."""
    classes = torch.arange(logits.size(1), device=logits.device)
    lprobs = logits.double().log_softmax(dim=1)
    log_odds = lprobs - (-lprobs.expm1()).log()
    # Bins are 0.004 wide at even odds and widen outwards, which holds AUC to about three decimals.
    bins = ((log_odds.nan_to_num().asinh() / 8 + 0.5) * _BINS).clamp(0, _BINS - 1).long()
    in_histogram = (classes * 2 + (targets.unsqueeze(1) == classes)) * _BINS + bins
    return torch.column_stack([targets * len(classes) + predicted, in_histogram])


def tally_cells(cells: Tensor) -> dict[str, Tensor]:
    count = cells.size(1) - 1  # of the classes
    confusion = torch.bincount(cells[:, 0], minlength=count**2)
    histogram = torch.bincount(cells[:, 1:].flatten(), minlength=count * 2 * _BINS)
    return {"confusion": confusion.view(count, -1).float(), "histogram": histogram.view(-1, 2, _BINS).float()}


def class_metrics(confusion: Tensor, histogram: Tensor) -> dict[str, float]:
    """Precision, recall, F1 and AUC are means over the classes, as in Potamias et al. `f1_positive` is the last's."""
    right, true, predicted = confusion.diag(), confusion.sum(dim=1), confusion.sum(dim=0)
    seen = true + predicted > 0
    f1 = 2 * right / (true + predicted).clamp(min=1)
    no, yes = histogram.double().unbind(dim=1)
    ranked = (yes * (no.cumsum(dim=1) - no / 2)).sum(dim=1) / (yes.sum(dim=1) * no.sum(dim=1))
    values = (
        right.sum() / true.sum(),
        (right / predicted.clamp(min=1))[seen].mean(),
        (right / true.clamp(min=1))[seen].mean(),
        f1[seen].mean(),
        f1[-1],
        ranked.nanmean().nan_to_num(0.5),
    )
    return dict(zip(CLASS_METRICS, map(float, values), strict=True))


def tally_scores(predicted: Tensor, targets: Tensor) -> dict[str, Tensor]:
    """The products of predictions, targets and ones with one another, (3, 3)."""
    rows = torch.stack([predicted, targets, torch.ones_like(targets)]).double()
    return {"products": rows @ rows.T}


def score_metrics(products: Tensor) -> dict[str, float]:
    (pp, pt, _), (_, tt, _), (_, _, count) = products.tolist()
    return {"cosine": pt / ((pp * tt) ** 0.5 or 1), "mse": (pp - 2 * pt + tt) / count}
