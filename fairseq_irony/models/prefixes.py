"""A decoder's progress through a batch of prefixes, in torch. `tokens.writer.Prefixes` describes the methods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from typing_extensions import Self

from fairseq_irony.models.stack import EncoderOut, SymbolDecoder, select_rows
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.pieces import EOS

State = dict[str, dict[str, Any]]  # fairseq's incremental state: for each attention, its keys and values


@dataclass(frozen=True)
class TorchPrefixes:
    decoder: SymbolDecoder
    encoder_out: EncoderOut
    prefix: Tensor  # (B, T), starting with </s>
    state: State
    lprobs: Tensor  # (B, len(decoder.symbols)), of the next token

    @classmethod
    def begin(cls, decoder: SymbolDecoder, encoder_out: EncoderOut) -> Self:
        nothing = encoder_out["src_tokens"][:, :0]
        first = torch.full_like(encoder_out["src_tokens"][:, 0], EOS)
        return cls(decoder, encoder_out, nothing, {}, nothing).advance(first)

    @property
    def sources(self) -> Array:
        tokens: Array = self.encoder_out["src_tokens"].cpu().numpy()
        return tokens

    @torch.no_grad()
    def advance(self, tokens: Sequence[int] | Tensor) -> Self:
        column = tokens if isinstance(tokens, Tensor) else self.prefix.new_tensor(tokens)
        prefix = torch.cat([self.prefix, column.unsqueeze(1)], dim=1)
        state = {name: dict(saved) for name, saved in self.state.items()}  # fairseq changes them in place
        logits = self.decoder.logits(prefix, self.encoder_out, state)[:, -1]
        return replace(self, prefix=prefix, state=state, lprobs=logits.float().log_softmax(dim=-1))

    def select(self, rows: list[int]) -> Self:
        if rows == list(range(len(self.prefix))):
            return self
        order = torch.tensor(rows, device=self.prefix.device)
        state = {name: select_rows(saved, order) for name, saved in self.state.items()}
        encoder_out = select_rows(self.encoder_out, order)
        return type(self)(self.decoder, encoder_out, self.prefix[order], state, self.lprobs[order])

    def likeliest(self, count: int) -> tuple[Array, Array]:
        lprobs, columns = self.lprobs.topk(min(count, self.lprobs.size(1)))
        return self.decoder.symbols[columns].cpu().numpy(), lprobs.cpu().numpy()

    def end_lprobs(self) -> list[float]:
        return self.lprobs[:, self.decoder.columns[EOS]].tolist()
