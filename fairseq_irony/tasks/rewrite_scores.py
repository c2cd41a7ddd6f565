"""The metrics of `evaluate` during validation, from sums that can be added over batches and machines."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from fairseq.logging import metrics
from torch import Tensor

from fairseq_irony import pretrained
from fairseq_irony.evaluation.cases import Cases
from fairseq_irony.evaluation.judges import Models
from fairseq_irony.evaluation.measures import Measures, Shared
from fairseq_irony.evaluation.metrics import METRICS, measures_of

_PREFIX = "_sum_"  # fairseq shows no meter whose name starts with an underscore


class RewriteScores:
    def __init__(self, names: Sequence[str], styles: tuple[str, str], judge: str | None, device: torch.device) -> None:
        self.names, self.styles = names, styles
        self.judges = Models(pretrained.classifier_path(judge)).judges(lambda: device)

    def sums(
        self, rewrite: Callable[[list[str], int], list[str]], sources: list[list[str]], references: list[list[str]]
    ) -> dict[str, Tensor]:
        """Both directions together. `sources` and `references` are by target style, and the latter may be empty."""
        styles = [style for style, texts in zip(self.styles, sources, strict=True) for _ in texts]
        wanted = references[0] + references[1]
        cases = Cases(sources[0] + sources[1], styles, [wanted] if wanted else [])
        measures = Measures(Shared(cases, self.judges), rewrite(sources[0], 0) + rewrite(sources[1], 1))
        sums = {name: torch.from_numpy(measures[name].sum(axis=0)) for name in measures_of(self.names)}
        return {_PREFIX + name: value for name, value in (sums | {"lines": torch.tensor([len(styles) * 1.0])}).items()}

    def log(self, logging_outputs: list[dict[str, Any]]) -> None:
        if keys := [key for key in logging_outputs[0] if key.startswith(_PREFIX)]:
            for key in keys:
                metrics.log_scalar_sum(key, torch.stack([log[key] for log in logging_outputs]).sum(dim=0).cpu())
            for name in self.names:
                metrics.log_derived(name, partial(_derive, name, keys))


def value_of(name: str, sums: dict[str, Tensor]) -> float:
    return METRICS[name].value({key.removeprefix(_PREFIX): value.double().numpy() for key, value in sums.items()})


def _derive(name: str, keys: list[str], meters: Any) -> float:
    sums = {key: meters[key].sum for key in keys}
    return round(value_of(name, sums), 3) if torch.is_tensor(sums[keys[0]]) else math.nan
