"""A Hugging Face encoder-decoder as fairseq's encoder and incremental decoder.

A symbol is the backbone's token plus FIRST, so that padding and </s> have the numbers that they have in every
other rewriter. Shapes are as in `stack`.
"""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import torch
from torch import Tensor

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.errors import InputError
from fairseq_irony.models.precision import has_bfloat16
from fairseq_irony.models.stack import EncoderOut, RowEncoder, SymbolDecoder, select_rows
from fairseq_irony.models.style_adapters import in_style
from fairseq_irony.tokens.arrays import MASKED

FIRST = 4  # fairseq's special symbols come before it
State = dict[str, dict[str, Tensor]]  # for each attention, its keys and values


def _autocast(weight: Tensor, wanted: bool) -> torch.autocast:
    if weight.dtype == torch.float16:
        raise InputError(
            "leave out --fp16: a pretrained model may overflow, and dual_seq2seq trains in bfloat16 itself"
        )
    is_fast = torch.cuda.is_bf16_supported(including_emulation=False) if weight.is_cuda else has_bfloat16(weight)
    return torch.autocast("cuda" if weight.is_cuda else "cpu", torch.bfloat16, enabled=wanted and is_fast)


def _use_fast_layers(network: Any) -> None:
    """The same functions, in the forms that a CPU trains fastest on short lines."""
    from transformers import PreTrainedModel
    from transformers.activations import NewGELUActivation

    for parent in list(network.modules()):
        if isinstance(parent, PreTrainedModel):  # the encoder and the decoder may each have their own config
            parent.set_attn_implementation("eager")  # the fused one's backward pass is very slow in bfloat16
        for name, child in parent.named_children():
            if isinstance(child, NewGELUActivation):  # eight operations, where torch has one
                setattr(parent, name, torch.nn.GELU(approximate="tanh"))


class BackboneEncoder(RowEncoder):
    def __init__(self, network: Any, vocabulary: Vocabulary, may_round: bool) -> None:
        super().__init__(vocabulary)
        self.network, self.may_round = network.get_encoder(), may_round

    def forward(self, src_tokens: Tensor, source_style: int, target_style: int, **_: Any) -> EncoderOut:
        padding = src_tokens.eq(self.dictionary.pad())
        with in_style(source_style), _autocast(next(self.parameters()), self.may_round):
            states = self.network(input_ids=(src_tokens - FIRST).clamp(min=0), attention_mask=(~padding).long())[0]
        return {"states": states, "src_tokens": src_tokens, "padding": padding, "target_style": target_style}

    def make_generation_fast_(self, **_: Any) -> None:
        self.may_round = False  # in bfloat16, a line's rewrite would depend on the rest of its batch


class BackboneDecoder(SymbolDecoder):
    unwritable: Tensor  # (V,): MASKED or 0

    def __init__(
        self, network: Any, vocabulary: Vocabulary, lead: Sequence[int], end: int, writable: set[int], may_round: bool
    ) -> None:
        """The network's decoder is fed `lead` before the text, and writes `end` after it. Both are its own tokens."""
        tokens = range(network.get_output_embeddings().out_features)
        symbols = [vocabulary.eos() if token == end else token + FIRST for token in tokens]
        super().__init__(vocabulary, symbols, FIRST + len(tokens))
        _use_fast_layers(network)
        self.network, self.lead, self.may_round = network, list(lead), may_round
        masks = [0.0 if token in writable or token == end else MASKED for token in tokens]
        self.register_buffer("unwritable", torch.tensor(masks), persistent=False)
        # transformers has renamed it.
        self._cache_name = "cache" if "cache" in signature(network.forward).parameters else "past_key_values"

    def logits(
        self, prefix: Tensor, encoder_out: EncoderOut, state: State | None = None, wanted: Tensor | None = None
    ) -> Tensor:
        from transformers.modeling_outputs import BaseModelOutput

        lead = prefix.new_tensor(self.lead).expand(len(prefix), -1)
        tokens = torch.cat([lead, self.columns[prefix[:, 1:]]], dim=1)
        cache = None if state is None else _as_cache(state)
        with in_style(encoder_out["target_style"]), _autocast(self.unwritable, self.may_round):
            logits: Tensor = self.network(
                encoder_outputs=BaseModelOutput(encoder_out["states"]),
                attention_mask=(~encoder_out["padding"]).long(),
                decoder_input_ids=tokens[:, -1:] if state else tokens,
                use_cache=state is not None,
                **{self._cache_name: cache},
            ).logits
        if state is not None:
            state.update(_as_state(cache))
        logits = logits[:, -prefix.size(1) :]  # without those inside the lead
        return (logits if wanted is None else logits[wanted]) + self.unwritable

    def reorder_incremental_state(self, state: State, new_order: Tensor) -> None:
        state.update({name: select_rows(saved, new_order) for name, saved in state.items()})

    def make_generation_fast_(self, **_: Any) -> None:
        self.may_round = False


def _as_cache(state: State) -> Any:
    """A cache of its own for each step: transformers changes one in place, and a search returns to earlier states."""
    from transformers import DynamicCache, EncoderDecoderCache

    caches = {"self": DynamicCache(), "cross": DynamicCache()}
    for name, saved in state.items():
        kind, layer = name.split()
        # `update` copies what it is given, so it gets no positions, and only makes the layer.
        caches[kind].update(saved["keys"][:, :, :0], saved["values"][:, :, :0], int(layer))
        made = caches[kind].layers[int(layer)]
        made.keys, made.values = saved["keys"], saved["values"]
    return EncoderDecoderCache(caches["self"], caches["cross"])


def _as_state(cache: Any) -> State:
    caches = {"self": cache.self_attention_cache, "cross": cache.cross_attention_cache}
    return {
        f"{kind} {number}": {"keys": layer.keys, "values": layer.values}
        for kind, of_kind in caches.items()
        for number, layer in enumerate(of_kind.layers)
    }
