"""Making a classifier's probabilities mean what they say."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from fairseq_irony.classifying.verdicts import text_logits
from fairseq_irony.engines.opened import Opened
from fairseq_irony.errors import InputError
from fairseq_irony.io import labelled


def calibrated_weights(opened: Opened, table: Path) -> dict[str, Tensor]:
    """The weights that make the probabilities true of a held-out table, whose columns are named as in training."""
    task, model = opened.in_torch
    if not task.labels:
        raise InputError("a model of a real-valued score has no probabilities to calibrate")
    scale, shift = fit_calibration(*_held_out(opened, table))
    return {"logit_scale": model.logit_scale.cpu() * scale, "logit_shift": model.logit_shift.cpu() * scale + shift}


def best_threshold(opened: Opened, table: Path) -> float:
    """The threshold that tells the two classes of a held-out table apart best."""
    task, _ = opened.in_torch
    if len(task.labels) != 2:
        raise InputError("a threshold needs a model with two labels")
    logits, targets = _held_out(opened, table)
    return fit_threshold(logits.softmax(dim=1)[:, 1], targets)


def _held_out(opened: Opened, table: Path) -> tuple[Tensor, Tensor]:
    """The logits and the classes of a table's rows."""
    task, model = opened.in_torch
    examples = labelled.read_examples(table, task.cfg.text_column, task.cfg.label_column)
    targets = labelled.class_indices(examples, task.labels)
    if missing := [label for index, label in enumerate(task.labels) if index not in targets]:
        raise InputError(f"{table}: no row has the label {missing[0]!r}, so it cannot be calibrated")
    return torch.from_numpy(text_logits(model, [e.text for e in examples])), torch.tensor(targets)


def fit_calibration(logits: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The positive scale, and the shift for each class, under which held-out targets are likeliest (Platt 1999)."""
    logits = logits.double()
    # As in Platt's method, no target counts as certain, or a table without errors would drive the scale to infinity.
    doubt = 1 / (targets.bincount()[targets].unsqueeze(1) + 2)
    right = one_hot(targets, logits.size(1))
    soft = right * (1 - doubt) + (1 - right) * doubt / (logits.size(1) - 1)
    log_scale, shift = logits.new_zeros(()).requires_grad_(), logits.new_zeros(logits.size(1)).requires_grad_()
    optimizer = torch.optim.LBFGS([log_scale, shift], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = cross_entropy(logits * log_scale.exp() + shift, soft.double())
        value.backward()
        return value

    optimizer.step(loss)
    return log_scale.detach().exp().float(), shift.detach().float()


def fit_threshold(probabilities: Tensor, targets: Tensor) -> float:
    """The cut with the best mean of the two classes' recalls (Zhu et al., section 4.2.2), halfway between two texts."""
    values, place = probabilities.unique(return_inverse=True)  # sorted
    below = [place[targets == k].bincount(minlength=len(values)).cumsum(dim=0) / (targets == k).sum() for k in (0, 1)]
    last = int((below[0] - below[1]).argmax())  # of the values that get the first class
    return float(values[last : last + 2].mean())
