"""Cross-entropy for classes or squared error for a score, with validation metrics over the whole split."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Optional

import torch
from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from fairseq.logging import metrics
from omegaconf import II
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss

from fairseq_irony.classifying import tallies
from fairseq_irony.errors import InputError
from fairseq_irony.evaluation.metrics import check_best_metric
from fairseq_irony.models.classifier import Classifier


@dataclass
class ClassificationConfig(FairseqDataclass):
    class_weights: Optional[str] = field(
        default=None, metadata={"help": "'balanced', or a weight for each label, as in 1,4; for training only"}
    )
    best_metric: str = II("checkpoint.best_checkpoint_metric")
    maximize_best_metric: Any = II(
        "checkpoint.maximize_best_checkpoint_metric"
    )  # as a bool, fairseq would always make it true


@register_criterion("classification", dataclass=ClassificationConfig)
class Classification(FairseqCriterion):
    def __init__(self, cfg: ClassificationConfig, task: Any) -> None:
        super().__init__(task)
        self.cfg = cfg
        self.weights: Tensor | None = None
        logged = ("loss", *(tallies.CLASS_METRICS if task.labels else tallies.SCORE_METRICS))
        known = {name: name not in ("loss", "mse") for name in logged}
        check_best_metric(cfg.best_metric, known, cfg.maximize_best_metric)

    def forward(self, model: Classifier, sample: dict[str, Any], reduce: bool = True) -> tuple[Tensor, int, Any]:
        targets = sample["target"]
        of_passages, of_sentences = model(**sample["net_input"])
        logits = model.join(of_passages, sample["window_counts"])
        if self.task.labels:
            weights = self._weights(logits) if model.training else None
            loss = cross_entropy(logits, targets.float(), weights, reduction="sum")
            if of_sentences is not None and len(of_sentences):
                loss = loss + cross_entropy(of_sentences, sample["sentence_target"].float(), weights, reduction="sum")
            tally = partial(tallies.tally_classes, logits.detach(), targets.argmax(dim=1))
        else:
            loss = mse_loss(logits[:, 0], targets.float(), reduction="sum")
            tally = partial(tallies.tally_scores, logits[:, 0].detach(), targets)
        size, tokens = len(targets), int(sample["net_input"]["src_lengths"].sum())
        log = {"loss": loss.item(), "ntokens": tokens, "nsentences": size, "sample_size": size}
        return loss, size, log if model.training else log | tally()

    def _weights(self, like: Tensor) -> Tensor | None:
        if self.cfg.class_weights and self.weights is None:
            self.weights = _parse_weights(self.cfg.class_weights, self.task.class_counts()).to(like)
        return self.weights

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        """The loss is a mean over texts, in nats for classes. A text's includes that of its labelled sentences."""
        total: dict[str, Any] = {key: sum(log[key] for log in logging_outputs) for key in logging_outputs[0]}
        size = float(total["sample_size"])
        metrics.log_scalar("loss", float(total["loss"]) / size, size, round=4)
        for keys, names, compute in _DERIVED:
            if keys[0] in total:
                for key in keys:
                    metrics.log_scalar_sum(f"_{key}", total[key].cpu())
                for name in names:
                    metrics.log_derived(name, partial(_derive, compute, keys, name))

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True


_DERIVED: list[tuple[tuple[str, ...], tuple[str, ...], Any]] = [
    (("confusion", "histogram"), tallies.CLASS_METRICS, tallies.class_metrics),
    (("products",), tallies.SCORE_METRICS, tallies.score_metrics),
]


def _derive(compute: Any, keys: tuple[str, ...], name: str, meters: Any) -> float:
    sums = [meters[f"_{key}"].sum for key in keys]
    return round(compute(*sums)[name], 4) if torch.is_tensor(sums[0]) else math.nan


def _parse_weights(text: str, counts: Tensor) -> Tensor:
    if text == "balanced":
        return counts.sum() / (len(counts) * counts.clamp(min=1))
    try:
        weights = torch.tensor([float(part) for part in text.split(",")])
        if len(weights) == len(counts) and weights.isfinite().all() and weights.min() >= 0:
            return weights
    except ValueError:
        pass
    raise InputError(f"--class-weights is 'balanced' or {len(counts)} numbers, one for each label, not {text!r}")
