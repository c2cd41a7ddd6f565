"""What the classifiers share: an encoder of tokens, a head that pools its states, and windows for long text.

Shapes: B windows, T tokens, C channels, K classes (1 for a real-valued score).
"""

import math
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.models import BaseFairseqModel
from torch import Tensor, nn

from fairseq_irony.data.labelled import Windows
from fairseq_irony.errors import InputError
from fairseq_irony.text.view import view

HEAD = "sentence_classification_head"  # the name that fairseq's sentence_prediction uses


@dataclass
class ClassifierConfig(FairseqDataclass):
    keep_case: bool = field(default=False, metadata={"help": "do not lower-case the text"})
    max_positions: int = field(default=512, metadata={"help": "tokens in a window; a longer text has several"})


class Classifier(BaseFairseqModel):
    training_defaults: ClassVar[dict[str, Any]]  # of fairseq-train's own options
    padding_matters = False  # it moves the last digit of attention's sums, which a short number format magnifies

    def __init__(self, cfg: ClassifierConfig) -> None:
        super().__init__()
        if cfg.max_positions < 8:
            raise InputError("--max-positions is at least 8")
        self.cfg, self.window = cfg, cfg.max_positions
        self.opening: list[int] = []  # the special tokens around each window
        self.closing: list[int] = []
        self.classification_heads = nn.ModuleDict()

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        parser.set_defaults(optimizer="adam", **cls.training_defaults)

    def tokenize(self, views: list[list[str]]) -> list[list[int]]:
        raise NotImplementedError

    def encode(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """States, (B, T, C), for tokens, (B, T). `mask` is false on padding."""
        raise NotImplementedError

    def build_head(self, num_classes: int) -> nn.Module:
        """A module from states and their mask to logits, (B, K)."""
        raise NotImplementedError

    def register_classification_head(self, name: str, num_classes: int, **_: Any) -> None:
        self.classification_heads[name] = self.build_head(num_classes)
        # Calibration: `export --calibrate` fits these, and until then they change nothing.
        self.register_buffer("logit_scale", torch.ones(()))
        self.register_buffer("logit_shift", torch.zeros(num_classes))

    def forward(
        self, src_tokens: Tensor, src_lengths: Tensor, classification_head_name: str = HEAD, **_: Any
    ) -> tuple[Tensor, None]:
        mask = length_mask(src_tokens, src_lengths)
        logits = self.classification_heads[classification_head_name](self.encode(src_tokens, mask), mask)
        return logits.float() * self.logit_scale + self.logit_shift, None

    def max_positions(self) -> int:
        return self.window

    def windows(self, texts: Sequence[str]) -> list[Windows]:
        """Each text's tokens, in as few windows as will hold them, all of about one size."""
        room = self.window - len(self.opening) - len(self.closing)
        cut = []
        for tokens in self.tokenize([view(text, self.cfg.keep_case) for text in texts]):
            size = math.ceil(len(tokens) / math.ceil(len(tokens) / room)) if tokens else 1
            cut.append([self.opening + tokens[i : i + size] + self.closing for i in range(0, len(tokens) or 1, size)])
        return cut


def length_mask(tokens: Tensor, lengths: Tensor) -> Tensor:
    """(B, T), false on padding."""
    return torch.arange(tokens.size(1), device=tokens.device) < lengths.unsqueeze(1)


def join_windows(logits: Tensor, counts: Tensor) -> Tensor:
    """A text's logits are the mean of its windows'. `counts` says how many rows of `logits` each text has."""
    sums = logits.new_zeros(len(counts), logits.size(1)).index_add(0, torch.repeat_interleave(counts), logits)
    return sums / counts.unsqueeze(1)


def max_over_time(states: Tensor, mask: Tensor) -> Tensor:
    """(B, T, C) to (B, C), ignoring padding."""
    return states.masked_fill(~mask.unsqueeze(-1), -torch.inf).amax(dim=1)
