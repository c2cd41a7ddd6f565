"""Starting a rewriter's encoders from the bottom layers of a pretrained BERT."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from fairseq_irony.errors import InputError
from fairseq_irony.models import backbone
from fairseq_irony.models.implied import adopt, defaults_of
from fairseq_irony.models.stack import DualEncoder
from fairseq_irony.tokens.reader import special_tokens

_LAYER_PARTS = {
    "self_attn.q_proj": "attention.self.query",
    "self_attn.k_proj": "attention.self.key",
    "self_attn.v_proj": "attention.self.value",
    "self_attn.out_proj": "attention.output.dense",
    "self_attn_layer_norm": "attention.output.LayerNorm",
    "fc1": "intermediate.dense",
    "fc2": "output.dense",
    "final_layer_norm": "output.LayerNorm",
}


def load_bert(cfg: Any) -> tuple[Any, Any]:
    """The BERT of --bert-path and its tokenizer. It sets the encoders' layout and sizes in `cfg`."""
    bert: Any
    bert, tokenizer = backbone.load_pretrained(cfg.bert_path, advice="give its folder with --bert-path")
    theirs, defaults = bert.config, defaults_of(cfg)
    if theirs.model_type != "bert":
        raise InputError(f"--bert-path needs a BERT, and {cfg.bert_path} is a {theirs.model_type}")
    sizes = {
        "bert_layout": True,
        "encoder_embed_dim": theirs.hidden_size,
        "encoder_ffn_embed_dim": theirs.intermediate_size,
        "encoder_attention_heads": theirs.num_attention_heads,
    }
    if (depth := theirs.num_hidden_layers) < cfg.encoder_layers:
        sizes["encoder_layers"] = depth
        if cfg.encoder_shared_layers == defaults["encoder_shared_layers"]:
            sizes["encoder_shared_layers"] = depth // 2
    adopt(cfg, sizes, cfg.bert_path)
    return bert, tokenizer


@torch.no_grad()
def start_from_bert(encoder: DualEncoder, bert: Any, tokenizer: Any) -> None:
    table, vocabulary = encoder.embed.table.weight, encoder.dictionary
    known = bert.embeddings.word_embeddings.weight
    for piece, vector in piece_vectors(vocabulary.pieces, tokenizer, known).items():
        table[vocabulary.index(piece)] = vector
    opening, closing = special_tokens(tokenizer)
    table[[vocabulary.bos(), vocabulary.eos()]] = known[opening + closing]
    positions = bert.embeddings.position_embeddings.weight + bert.embeddings.token_type_embeddings.weight[0]
    encoder.positions.weight.copy_(positions[: len(encoder.positions.weight)])
    encoder.embed_norm.load_state_dict(bert.embeddings.LayerNorm.state_dict())
    for style in (0, 1):
        for layer, source in zip(encoder.layers.of(style), bert.encoder.layer, strict=False):
            for ours, its in _LAYER_PARTS.items():
                layer.get_submodule(ours).load_state_dict(source.get_submodule(its).state_dict())


def piece_vectors(pieces: Sequence[str], tokenizer: Any, table: Tensor) -> dict[str, Tensor]:
    """For each sentencepiece piece but the bytes, the mean of the WordPiece embeddings that spell it."""
    vectors = {}
    for piece in pieces:
        inside = tokenizer.token_to_id(f"##{piece}")
        ids = tokenizer.encode(piece.lstrip("▁"), add_special_tokens=False).ids if inside is None else [inside]
        if ids and not piece.startswith("<0x"):
            vectors[piece] = table[ids].mean(dim=0)
    return vectors
