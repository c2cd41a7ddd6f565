"""An encoder and a decoder for each of two styles, with some layers shared (Zhu et al., figure 1).

Shapes: B sentences, S source tokens, T target tokens, G word gaps, C channels, V symbols.
"""

from collections.abc import Callable, Sequence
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
from fairseq.modules import MultiheadAttention, SinusoidalPositionalEmbedding
from fairseq.modules.transformer_layer import TransformerDecoderLayerBase, TransformerEncoderLayerBase
from torch import Tensor, nn

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.errors import InputError
from fairseq_irony.tokens.arrays import MASKED

EncoderOut = dict[str, Any]
_BERT_POSITIONS = 128  # later tokens share the last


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
    bert_layout: bool = field(
        default=False, metadata={"help": "encoders as BERT's: post-norm, GELU, learned positions"}
    )
    bert_path: Optional[str] = field(default=None, metadata={"help": "start them from this BERT: a name or a folder"})
    integer_products: bool = field(
        default=False, metadata={"help": "on a CPU, predict with 8-bit products in ONNX Runtime"}
    )


def layer_config(cfg: StackConfig, as_bert: bool) -> TransformerConfig:
    """What fairseq's layers need. They are pre-norm, which trains at a high rate with little warm-up."""
    width = cfg.encoder_embed_dim
    if cfg.decoder_embed_dim not in (None, width):
        raise InputError("--decoder-embed-dim must equal --encoder-embed-dim: there is one embedding table")
    if width % cfg.encoder_attention_heads or width % cfg.decoder_attention_heads:
        raise InputError(f"--encoder-embed-dim {width} is not a multiple of the number of attention heads")
    both = {"embed_dim": width, "normalize_before": not as_bert}
    return TransformerConfig(
        encoder=EncDecBaseConfig(
            ffn_embed_dim=cfg.encoder_ffn_embed_dim, attention_heads=cfg.encoder_attention_heads, **both
        ),
        decoder=DecoderConfig(
            ffn_embed_dim=cfg.decoder_ffn_embed_dim, attention_heads=cfg.decoder_attention_heads, **both
        ),
        quant_noise=QuantNoiseConfig(),
        activation_fn="gelu" if as_bert else "relu",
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
        if torch.jit.is_tracing() or end > len(self._positions):  # a graph must serve every length
            self._positions = SinusoidalPositionalEmbedding.get_embedding(2 * end, self.width)
        self._positions = self._positions.to(vectors)
        placed: Tensor = self.dropout(vectors + self._positions[offset:end])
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
        config = layer_config(cfg, as_bert=cfg.bert_layout and side == "encoder")
        self.shared = nn.ModuleList(layer(config) for _ in range(shared))
        self.own = nn.ModuleList(nn.ModuleList(layer(config) for _ in range(total - shared)) for _ in range(2))
        for module in self.modules():
            if isinstance(module, MultiheadAttention):
                # It then does without torch's fused attention, whose backward pass is very slow in bfloat16.
                module.skip_embed_dim_check = True

    def of(self, style: int) -> list[nn.Module]:
        """One style's layers, bottom to top. The shared ones lie next to the latent space."""
        own = list(self.own[style].children())
        return [*self.shared, *own] if self.shared_first else [*own, *self.shared]


class RowEncoder(FairseqEncoder):
    """An encoder whose output has a row for each sentence in each of its tensors."""

    def reorder_encoder_out(self, encoder_out: EncoderOut, new_order: Tensor) -> EncoderOut:
        # The beams of a sentence hold the same states, so only a change of batch size moves any.
        return encoder_out if len(new_order) == len(encoder_out["padding"]) else select_rows(encoder_out, new_order)


class DualEncoder(RowEncoder):
    def __init__(self, cfg: StackConfig, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.embed = Embedder(cfg, vocabulary)
        self.layers = StyleLayers("encoder", cfg)
        self.norm = nn.LayerNorm(cfg.encoder_embed_dim)
        self.as_bert = cfg.bert_layout
        if self.as_bert:
            self.positions = nn.Embedding(_BERT_POSITIONS, cfg.encoder_embed_dim)
            nn.init.normal_(self.positions.weight, std=0.02)
            self.embed_norm = nn.LayerNorm(cfg.encoder_embed_dim)

    def forward(self, src_tokens: Tensor, source_style: int, target_style: int, **_: Any) -> EncoderOut:
        padding = src_tokens.eq(self.dictionary.pad())  # (B, S)
        x = self._bert_input(src_tokens) if self.as_bert else self.embed.place(self.embed(src_tokens))
        for layer in self.layers.of(source_style):
            x = layer(x, padding)
        # fairseq's generator hands the decoder nothing else, so the target style travels here.
        states = self.norm(x).transpose(0, 1)  # (B, S, C)
        return {"states": states, "src_tokens": src_tokens, "padding": padding, "target_style": target_style}

    def _bert_input(self, tokens: Tensor) -> Tensor:
        places = torch.arange(tokens.size(1), device=tokens.device).clamp(max=_BERT_POSITIONS - 1)
        x: Tensor = self.embed.dropout(self.embed_norm(self.embed.table(tokens) + self.positions(places)))
        return x.transpose(0, 1)


def select_rows(batch: dict[str, Any], order: Tensor) -> dict[str, Any]:
    return {key: value.index_select(0, order) if torch.is_tensor(value) else value for key, value in batch.items()}


class SymbolDecoder(FairseqIncrementalDecoder):
    """A decoder whose logits have a column for each of `symbols`, which may leave out those that it never writes."""

    symbols: Tensor  # (V,): the symbol of each column
    columns: Tensor  # the reverse

    def __init__(self, vocabulary: Vocabulary, symbols: Sequence[int], all_symbols: int) -> None:
        super().__init__(vocabulary)
        self.register_buffer("symbols", torch.tensor(symbols), persistent=False)
        columns = torch.zeros(all_symbols, dtype=torch.long).index_put([self.symbols], torch.arange(len(symbols)))
        self.register_buffer("columns", columns, persistent=False)

    def forward(
        self, prev_output_tokens: Tensor, encoder_out: EncoderOut, incremental_state: dict[str, Any] | None = None
    ) -> tuple[Tensor, None]:
        """For fairseq's generator: `logits`, spread over all symbols."""
        logits = self.logits(prev_output_tokens, encoder_out, incremental_state)
        return logits.new_full((*logits.shape[:2], len(self.columns)), MASKED).index_copy(2, self.symbols, logits), None

    def logits(
        self, prefix: Tensor, encoder_out: EncoderOut, state: dict[str, Any] | None = None, wanted: Tensor | None = None
    ) -> Tensor:
        """(B, T, V); only the last step's with an incremental `state`; (M, V) for the M `wanted` positions."""
        raise NotImplementedError


class DualDecoder(SymbolDecoder):
    """Runs the layers of the target style. A subclass says how symbols go in and come out, and lists pieces first."""

    def __init__(self, cfg: StackConfig, vocabulary: Vocabulary, embed: Embedder, symbols: Sequence[int]) -> None:
        super().__init__(vocabulary, symbols, len(vocabulary))
        self.embed = embed
        self.layers = StyleLayers("decoder", cfg)
        self.norm = nn.LayerNorm(cfg.encoder_embed_dim)
        self.pieces = sum(symbol < vocabulary.first_from for symbol in symbols)
        self.fixed_output: Callable[[Tensor], Tensor] | None = None  # set for prediction

    def logits(
        self, prefix: Tensor, encoder_out: EncoderOut, state: dict[str, Any] | None = None, wanted: Tensor | None = None
    ) -> Tensor:
        length = prefix.size(1)
        first = 0 if state is None else length - 1
        x = self.embed.place(self.embed_symbols(prefix[:, first:], encoder_out), first)
        future = x.new_full((length, length), -torch.inf).triu(1) if state is None else None
        source = encoder_out["states"].transpose(0, 1)
        for layer in self.layers.of(encoder_out["target_style"]):
            x = layer(x, source, encoder_out["padding"], state, self_attn_mask=future)[0]
        features = self.norm(x).transpose(0, 1)  # (B, T, C)
        return self.score_symbols(features, prefix, encoder_out, ... if wanted is None else wanted)

    def piece_weights(self) -> Tensor:
        """The output layer is the embedding table."""
        return self.embed.table.weight.index_select(0, self.symbols[: self.pieces])

    def score_pieces(self, features: Tensor) -> Tensor:
        return (
            self.fixed_output(features) if self.fixed_output else nn.functional.linear(features, self.piece_weights())
        )

    def embed_symbols(self, tokens: Tensor, encoder_out: EncoderOut) -> Tensor:
        raise NotImplementedError

    def score_symbols(self, features: Tensor, prefix: Tensor, encoder_out: EncoderOut, wanted: Any) -> Tensor:
        """Logits for `features[wanted]`, where `features` belong to the last positions of `prefix`."""
        raise NotImplementedError
