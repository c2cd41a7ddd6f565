"""Making a classifier's probabilities mean what they say."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot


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
