"""What the classifiers share: an encoder of tokens, a head that pools its states, and passages for long text.

Shapes: B passages, T tokens, C channels, K classes (1 for a real-valued score).
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.models import BaseFairseqModel
from torch import Tensor, nn

from fairseq_irony.data.passages import PADDING, Cutter, Passage, batch_passages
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
    by_sentence = False  # whether it judges each sentence too

    def __init__(self, cfg: ClassifierConfig) -> None:
        super().__init__()
        if cfg.max_positions < 8:
            raise InputError("--max-positions is at least 8")
        self.cfg, self.window = cfg, cfg.max_positions
        self.opening: list[int] = []  # the special tokens around each passage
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
    ) -> tuple[Tensor, Tensor | None]:
        """The logits of each passage, (B, K). A model that reads by sentence adds those of each sentence."""
        mask = length_mask(src_tokens, src_lengths)
        logits = self.classification_heads[classification_head_name](self.encode(src_tokens, mask), mask)
        return self.calibrated(logits), None

    def calibrated(self, logits: Tensor) -> Tensor:
        scaled: Tensor = logits.float() * self.logit_scale + self.logit_shift
        return scaled

    def max_positions(self) -> int:
        return self.window

    def passages(self, texts: Sequence[str], starts: Sequence[Sequence[int]] = ()) -> list[list[Passage]]:
        """Each text's tokens, in parts that the model can take. `starts` may say where its sentences start."""
        cutter = Cutter(self.opening, self.closing, self.window - len(self.opening) - len(self.closing))
        return [cutter.evenly(tokens) for tokens in self.tokenize([view(text, self.cfg.keep_case) for text in texts])]

    def join(self, logits: Tensor, counts: Tensor) -> Tensor:
        """Each text's logits from its passages'. `counts` says how many rows of `logits` each text has."""
        return join_windows(logits, counts)


def net_input(passages: Sequence[Passage]) -> dict[str, Tensor]:
    """A classifier goes by the lengths, so the padding symbol does not matter."""
    tokens, sentences = batch_passages(passages)
    return {"src_tokens": tokens, "src_lengths": (sentences != PADDING).sum(dim=1), "sentences": sentences}


def length_mask(tokens: Tensor, lengths: Tensor) -> Tensor:
    """(B, T), false on padding."""
    return torch.arange(tokens.size(1), device=tokens.device) < lengths.unsqueeze(1)


def join_windows(logits: Tensor, counts: Tensor) -> Tensor:
    """The mean of each text's rows. `counts` says how many rows of `logits` each text has."""
    sums = logits.new_zeros(len(counts), logits.size(1)).index_add(0, torch.repeat_interleave(counts), logits)
    return sums / counts.unsqueeze(1)


def max_over_time(states: Tensor, mask: Tensor) -> Tensor:
    """(B, T, C) to (B, C), ignoring padding."""
    return states.masked_fill(~mask.unsqueeze(-1), -torch.inf).amax(dim=1)
