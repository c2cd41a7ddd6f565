"""`text_cnn`: the convolutional classifier of Kim (2014), with that paper's sizes."""

from dataclasses import dataclass, field

import torch
from fairseq.models import register_model
from torch import Tensor, nn

from fairseq_irony.errors import InputError
from fairseq_irony.models.classifier import max_over_time
from fairseq_irony.models.small_classifier import SmallClassifier, SmallConfig


@dataclass
class TextCnnConfig(SmallConfig):
    filter_widths: str = field(default="3,4,5", metadata={"help": "tokens that each kind of filter spans"})
    filters: int = field(default=100, metadata={"help": "feature maps of each width"})


class CnnHead(nn.Module):
    def __init__(self, cfg: TextCnnConfig, num_classes: int) -> None:
        super().__init__()
        widths = cfg.filter_widths.split(",")
        if not all(width.strip().isdecimal() and int(width) for width in widths):
            raise InputError(f"--filter-widths takes whole numbers, as in 3,4,5, not {cfg.filter_widths!r}")
        self.convolutions = nn.ModuleList(
            nn.Conv1d(cfg.embed_dim, cfg.filters, n, padding=n - 1) for n in map(int, widths)
        )
        self.dropout = nn.Dropout(cfg.dropout)
        self.output = nn.Linear(len(widths) * cfg.filters, num_classes)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        # Output t sees the tokens up to t, so every real position has one, however short the text.
        maps = [convolve(states.transpose(1, 2))[:, :, : mask.size(1)] for convolve in self.convolutions]
        features = max_over_time(torch.cat(maps, dim=1).transpose(1, 2), mask).relu()
        logits: Tensor = self.output(self.dropout(features))
        return logits


@register_model("text_cnn", dataclass=TextCnnConfig)
class TextCnn(SmallClassifier):
    cfg: TextCnnConfig

    def build_head(self, num_classes: int) -> nn.Module:
        return CnnHead(self.cfg, num_classes)
