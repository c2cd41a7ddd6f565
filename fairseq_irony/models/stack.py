"""An encoder and a decoder for each of two styles, with some layers shared (Zhu et al., figure 1).

Shapes: B sentences, S source tokens, T target tokens, G word gaps, C channels, V symbols.
"""

from dataclasses import dataclass, field
from typing import Any, Optional

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.models import FairseqEncoder, FairseqIncrementalDecoder
from fairseq.models.transformer.transformer_config import (
    DecoderConfig,
    EncDecBaseConfig,
    QuantNoiseConfig,
    TransformerConfig,
)
from fairseq.modules import SinusoidalPositionalEmbedding
from fairseq.modules.transformer_layer import TransformerDecoderLayerBase, TransformerEncoderLayerBase
from torch import Tensor, nn

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.errors import InputError

MASKED = -1e4  # not -inf: a beam with no legal symbol must not turn into NaN
EncoderOut = dict[str, Any]


@dataclass
class StackConfig(FairseqDataclass):
    """The paper's sizes (section 5.1). It gives no heads, feed-forward width or dropout."""

    encoder_layers: int = field(default=4, metadata={"help": "layers in each style's encoder"})
    decoder_layers: int = field(default=4, metadata={"help": "layers in each style's decoder"})
    encoder_shared_layers: int = field(default=2, metadata={"help": "top encoder layers that the styles share"})
    decoder_shared_layers: int = field(default=2, metadata={"help": "bottom decoder layers that the styles share"})
    encoder_embed_dim: int = field(default=128, metadata={"help": "width of the embeddings and of all layers"})
    decoder_embed_dim: Optional[int] = field(default=None, metadata={"help": "if given, equals the encoder's"})
    encoder_ffn_embed_dim: int = field(default=512, metadata={"help": "the encoder's feed-forward width"})
    decoder_ffn_embed_dim: int = field(default=512, metadata={"help": "the decoder's feed-forward width"})
    encoder_attention_heads: int = field(default=4, metadata={"help": "attention heads in the encoder"})
    decoder_attention_heads: int = field(default=4, metadata={"help": "attention heads in the decoder"})
    dropout: float = field(default=0.1, metadata={"help": "dropout on embeddings and on each sublayer's output"})
    attention_dropout: float = field(default=0.0, metadata={"help": "dropout on attention weights"})
    activation_dropout: float = field(default=0.0, metadata={"help": "dropout inside the feed-forward layers"})
    embed_path: Optional[str] = field(default=None, metadata={"help": "starting embeddings, in word2vec's text format"})


def layer_config(cfg: StackConfig) -> TransformerConfig:
    """What fairseq's layers need. They are pre-norm, which trains at a high rate with little warm-up."""
    width = cfg.encoder_embed_dim
    if cfg.decoder_embed_dim not in (None, width):
        raise InputError("--decoder-embed-dim must equal --encoder-embed-dim: there is one embedding table")
    if width % cfg.encoder_attention_heads or width % cfg.decoder_attention_heads:
        raise InputError(f"--encoder-embed-dim {width} is not a multiple of the number of attention heads")
    both = {"embed_dim": width, "normalize_before": True}
    return TransformerConfig(
        encoder=EncDecBaseConfig(
            ffn_embed_dim=cfg.encoder_ffn_embed_dim, attention_heads=cfg.encoder_attention_heads, **both
        ),
        decoder=DecoderConfig(
            ffn_embed_dim=cfg.decoder_ffn_embed_dim, attention_heads=cfg.decoder_attention_heads, **both
        ),
        quant_noise=QuantNoiseConfig(),
        dropout=cfg.dropout,
        attention_dropout=cfg.attention_dropout,
        activation_dropout=cfg.activation_dropout,
    )


class Embedder(nn.Module):
    """The one embedding table, with sinusoidal positions."""

    def __init__(self, cfg: StackConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.width = cfg.encoder_embed_dim
        self.table = nn.Embedding(vocabulary.first_from, self.width)  # edit symbols have no row
        nn.init.normal_(self.table.weight, std=self.width**-0.5)
        self.dropout = nn.Dropout(cfg.dropout)
        self._positions = torch.empty(0, self.width)

    def forward(self, tokens: Tensor) -> Tensor:
        vectors: Tensor = self.table(tokens) * self.width**0.5
        return vectors

    def place(self, vectors: Tensor, offset: int = 0) -> Tensor:
        """(B, T, C) vectors to the (T, B, C) input of the layers, starting at position `offset`."""
        end = offset + vectors.size(1)
        if end > len(self._positions):
            self._positions = SinusoidalPositionalEmbedding.get_embedding(2 * end, self.width)
        placed: Tensor = self.dropout(vectors + self._positions[offset:end].to(vectors))
        return placed.transpose(0, 1)


class StyleLayers(nn.Module):
    """Layers that both styles use, and for each style its own."""

    def __init__(self, side: str, cfg: StackConfig) -> None:
        super().__init__()
        total, shared = getattr(cfg, f"{side}_layers"), getattr(cfg, f"{side}_shared_layers")
        if not 0 <= shared < total:
            raise InputError(
                f"--{side}-shared-layers {shared} must be less than --{side}-layers {total}: "
                "each style needs a layer of its own"
            )
        self.shared_first = side == "decoder"
        layer = TransformerDecoderLayerBase if self.shared_first else TransformerEncoderLayerBase
        config = layer_config(cfg)
        self.shared = nn.ModuleList(layer(config) for _ in range(shared))
        self.own = nn.ModuleList(nn.ModuleList(layer(config) for _ in range(total - shared)) for _ in range(2))

    def of(self, style: int) -> list[nn.Module]:
        """One style's layers, bottom to top. The shared ones lie next to the latent space."""
        own = list(self.own[style].children())
        return [*self.shared, *own] if self.shared_first else [*own, *self.shared]


class DualEncoder(FairseqEncoder):
    def __init__(self, cfg: StackConfig, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.embed = Embedder(cfg, vocabulary)
        self.layers = StyleLayers("encoder", cfg)
        self.norm = nn.LayerNorm(cfg.encoder_embed_dim)

    def forward(self, src_tokens: Tensor, source_style: int, target_style: int, **_: Any) -> EncoderOut:
        padding = src_tokens.eq(self.dictionary.pad())  # (B, S)
        x = self.embed.place(self.embed(src_tokens))
        for layer in self.layers.of(source_style):
            x = layer(x, padding)
        # fairseq's generator hands the decoder nothing else, so the target style travels here.
        return {"states": self.norm(x), "padding": padding, "target_style": target_style}  # states: (S, B, C)

    def reorder_encoder_out(self, encoder_out: EncoderOut, new_order: Tensor) -> EncoderOut:
        # The beams of a sentence hold the same states, so only a change of batch size moves any.
        if len(new_order) == len(encoder_out["padding"]):
            return encoder_out
        return {
            key: value.index_select(int(key == "states"), new_order) if torch.is_tensor(value) else value
            for key, value in encoder_out.items()
        }


class DualDecoder(FairseqIncrementalDecoder):
    """Runs the layers of the target style. A subclass says how symbols go in and come out."""

    def __init__(self, cfg: StackConfig, vocabulary: Vocabulary, embed: Embedder) -> None:
        super().__init__(vocabulary)
        self.embed = embed
        self.layers = StyleLayers("decoder", cfg)
        self.norm = nn.LayerNorm(cfg.encoder_embed_dim)

    def forward(
        self,
        prev_output_tokens: Tensor,
        encoder_out: EncoderOut,
        incremental_state: dict[str, Any] | None = None,
        wanted: Tensor | None = None,
    ) -> tuple[Tensor, None]:
        """Logits (B, T, V); only the last step's when incremental; (N, V) for the N `wanted` positions."""
        length = prev_output_tokens.size(1)
        first = 0 if incremental_state is None else length - 1
        x = self.embed.place(self.embed_symbols(prev_output_tokens[:, first:], encoder_out), first)
        future = x.new_full((length, length), -torch.inf).triu(1) if incremental_state is None else None
        for layer in self.layers.of(encoder_out["target_style"]):
            x = layer(x, encoder_out["states"], encoder_out["padding"], incremental_state, self_attn_mask=future)[0]
        features = self.norm(x).transpose(0, 1)  # (B, T, C)
        return self.score_symbols(features, prev_output_tokens, encoder_out, ... if wanted is None else wanted), None

    def embed_symbols(self, tokens: Tensor, encoder_out: EncoderOut) -> Tensor:
        raise NotImplementedError

    def score_symbols(self, features: Tensor, prefix: Tensor, encoder_out: EncoderOut, wanted: Any) -> Tensor:
        """Logits for `features[wanted]`, where `features` belong to the last positions of `prefix`."""
        raise NotImplementedError
