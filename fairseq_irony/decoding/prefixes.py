"""A decoder's progress through a batch of prefixes, one token at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from typing_extensions import Self

from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.models.stack import EncoderOut, select_rows


@dataclass(frozen=True)
class Prefixes:
    model: DualModel
    encoder_out: EncoderOut
    prefix: Tensor  # (B, T), starting with </s>
    state: dict[str, Any]  # fairseq's incremental state: for each attention, its keys and values
    lprobs: Tensor  # (B, len(decoder.symbols)), of the next token

    @classmethod
    def begin(cls, model: DualModel, encoder_out: EncoderOut) -> Self:
        nothing = encoder_out["src_tokens"][:, :0]
        return cls(model, encoder_out, nothing, {}, nothing).advance([model.vocabulary.eos()] * len(nothing))

    def advance(self, tokens: Sequence[int] | Tensor) -> Self:
        """With one more token in each row."""
        prefix = torch.cat([self.prefix, torch.as_tensor(tokens, device=self.prefix.device).unsqueeze(1)], dim=1)
        state = {name: dict(saved) for name, saved in self.state.items()}  # fairseq changes them in place
        logits = self.model.decoder.logits(prefix, self.encoder_out, state)[:, -1]
        return replace(self, prefix=prefix, state=state, lprobs=logits.float().log_softmax(dim=-1))

    def select(self, rows: list[int]) -> Self:
        """These rows, in this order. One may come several times."""
        if rows == list(range(len(self.prefix))):
            return self
        order = torch.tensor(rows, device=self.prefix.device)
        state = {name: select_rows(saved, order) for name, saved in self.state.items()}
        return type(self)(
            self.model, select_rows(self.encoder_out, order), self.prefix[order], state, self.lprobs[order]
        )
