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

from fairseq_irony.errors import InputError
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.passages import Passage, classifier_input
from fairseq_irony.tokens.reader import Reader

HEAD = "sentence_classification_head"  # the name that fairseq's sentence_prediction uses


@dataclass
class ClassifierConfig(FairseqDataclass):
    keep_case: bool = field(default=False, metadata={"help": "do not lower-case the text"})
    max_positions: int = field(default=512, metadata={"help": "tokens in a window; a longer text has several"})


class Classifier(BaseFairseqModel):
    training_defaults: ClassVar[dict[str, Any]]  # of fairseq-train's own options
    reader: Reader
    padding_matters = False  # these two are described in `tokens.reader.Judge`
    runs_on_one_core = False
    integer_products = False  # whether a CPU should run it as an 8-bit graph

    def __init__(self, cfg: ClassifierConfig) -> None:
        super().__init__()
        if cfg.max_positions < 8:
            raise InputError("--max-positions is at least 8")
        self.cfg = cfg
        self.classification_heads = nn.ModuleDict()

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        parser.set_defaults(optimizer="adam", **cls.training_defaults)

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
        return self.reader.window

    def join(self, logits: Tensor, counts: Tensor) -> Tensor:
        """Each text's logits from its passages'. `counts` says how many rows of `logits` each text has."""
        return join_windows(logits, counts)

    # Prediction, as a `tokens.reader.Judge`.

    @property
    def classes(self) -> int:
        return len(self.logit_shift)

    @torch.no_grad()
    def predict(self, passages: Sequence[Passage]) -> tuple[Array, Array | None]:
        inputs = {name: rows.to(self.logit_shift.device) for name, rows in net_input(passages).items()}
        of_passages, of_sentences = self(**inputs)
        return of_passages.cpu().numpy(), None if of_sentences is None else of_sentences.cpu().numpy()

    def predict_texts(self, logits: Array, counts: Array) -> Array:
        return self.join(torch.from_numpy(logits), torch.from_numpy(counts)).numpy()


def net_input(passages: Sequence[Passage]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(rows) for name, rows in classifier_input(passages).items()}


def length_mask(tokens: Tensor, lengths: Tensor) -> Tensor:
    """(B, T), false on padding."""
    return torch.arange(tokens.size(1), device=tokens.device) < lengths.unsqueeze(1)


def join_windows(logits: Tensor, counts: Tensor) -> Tensor:
    """The mean of each text's rows. `counts` says how many rows of `logits` each text has."""
    text = text_of_rows(logits, counts).unsqueeze(1).expand_as(logits)
    return logits.new_zeros(counts.size(0), logits.size(1)).scatter_add(0, text, logits) / counts.unsqueeze(1)


def text_of_rows(logits: Tensor, counts: Tensor) -> Tensor:
    """For each row, the number of its text. torch.repeat_interleave would wait for the device, and trace as a loop."""
    firsts = counts.cumsum(dim=0)[:-1]
    return counts.new_zeros(logits.size(0)).scatter(0, firsts, torch.ones_like(firsts)).cumsum(dim=0)


def max_over_time(states: Tensor, mask: Tensor) -> Tensor:
    """(B, T, C) to (B, C), ignoring padding."""
    return states.masked_fill(~mask.unsqueeze(-1), -torch.inf).amax(dim=1)
