"""`text_lstm`: the one-layer LSTM with which Zhu et al. label their corpus (section 3). They give no sizes."""

from dataclasses import dataclass, field

import torch
from fairseq.models import register_model
from torch import Tensor, nn

from fairseq_irony.models.small_classifier import SmallClassifier, SmallConfig


@dataclass
class TextLstmConfig(SmallConfig):
    lstm_units: int = field(default=128, metadata={"help": "width of the LSTM's state"})


class LstmHead(nn.Module):
    def __init__(self, cfg: TextLstmConfig, num_classes: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(cfg.embed_dim, cfg.lstm_units, batch_first=True)
        self.dropout = nn.Dropout(cfg.dropout)
        self.output = nn.Linear(cfg.lstm_units, num_classes)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        # It reads left to right, so the padding comes after the state that is taken.
        last = self.lstm(states)[0][torch.arange(mask.size(0)), mask.sum(dim=1) - 1]
        logits: Tensor = self.output(self.dropout(last))
        return logits


@register_model("text_lstm", dataclass=TextLstmConfig)
class TextLstm(SmallClassifier):
    cfg: TextLstmConfig

    def build_head(self, num_classes: int) -> nn.Module:
        return LstmHead(self.cfg, num_classes)
