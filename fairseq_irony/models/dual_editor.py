"""A rewriter whose decoder writes only the edits.

    source   I ₁ hate ₂ it ₃ when ₄ my plans get ruined
    target   <from 1> <to 2> love </s>

The logit of <from i> or <to j> is the match between the decoder's state and the encoder's states
on both sides of that word gap, and the symbol is fed back as those states. Shapes are as in `stack`.
"""

from dataclasses import dataclass, field
from typing import Any

import torch
from fairseq.models import register_model
from torch import Tensor, nn
from torch.nn import functional

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.models.stack import DualDecoder, DualEncoder, Embedder, EncoderOut, StackConfig
from fairseq_irony.tokens.arrays import MASKED
from fairseq_irony.tokens.notation import EditNotation

# Which pieces may come next, and whether </s> may: rows of EditDecoder.piece_masks.
NOTHING, END, NEW_WORD, NEW_WORD_OR_END, ANY_OR_END = range(5)


@dataclass
class EditorConfig(StackConfig):
    decoder_layers: int = field(default=2, metadata={"help": "layers in each style's decoder"})
    decoder_shared_layers: int = field(default=1, metadata={"help": "bottom decoder layers that the styles share"})


class GapEncoder(DualEncoder):
    def __init__(self, cfg: StackConfig, vocabulary: Vocabulary) -> None:
        super().__init__(cfg, vocabulary)
        self.gap_projection = nn.Linear(2 * cfg.encoder_embed_dim, 2 * cfg.encoder_embed_dim)

    def forward(self, src_tokens: Tensor, source_style: int, target_style: int, **inputs: Any) -> EncoderOut:
        out = super().forward(src_tokens, source_style, target_style)
        gaps, protected = inputs["gaps"], inputs["protected"].long()
        rows = torch.arange(gaps.size(0), device=gaps.device).unsqueeze(1)
        sides = torch.cat([out["states"][rows, gaps - 1], out["states"][rows, gaps]], dim=-1)  # (B, G, 2C)
        return out | {
            "gap_states": torch.cat(self.gap_projection(sides).chunk(2, dim=-1), dim=1),  # (B, 2G, C): from, to
            "is_gap": gaps > 0,  # (B, G)
            "stretch": protected.cumsum(dim=1) - protected,  # (B, G): equal where no protected word lies between
        }


class EditDecoder(DualDecoder):
    def __init__(self, cfg: StackConfig, vocabulary: Vocabulary, embed: Embedder, writable: str) -> None:
        listed = {token for word in writable.split() for token in vocabulary.encode_word(word)}
        pieces = sorted(
            (listed or set(range(vocabulary.nspecial, vocabulary.first_from))) - {*vocabulary.placeholders.values()}
        )
        super().__init__(
            cfg, vocabulary, embed, [vocabulary.eos(), *pieces, *range(vocabulary.first_from, len(vocabulary))]
        )
        self.gap_query = nn.Linear(cfg.encoder_embed_dim, cfg.encoder_embed_dim)
        legal = torch.zeros(5, self.pieces, dtype=torch.bool)
        legal[[NEW_WORD, NEW_WORD_OR_END], 1:] = torch.tensor([vocabulary.spellings[i][:1] == b" " for i in pieces])
        legal[ANY_OR_END] = legal[[END, NEW_WORD_OR_END], 0] = True
        self.register_buffer("piece_masks", ~legal * MASKED, persistent=False)

    def embed_symbols(self, tokens: Tensor, encoder_out: EncoderOut) -> Tensor:
        count = encoder_out["is_gap"].size(1)
        is_from, is_to, gap = self._parse(tokens, count)
        rows = torch.arange(tokens.size(0), device=tokens.device).unsqueeze(1)
        states = encoder_out["gap_states"][rows, gap.clamp(min=0) + count * is_to]
        pieces = self.embed(tokens.clamp(max=self.dictionary.first_from - 1))
        return torch.where((is_from | is_to).unsqueeze(-1), states, pieces)

    def score_symbols(self, features: Tensor, prefix: Tensor, encoder_out: EncoderOut, wanted: Any) -> Tensor:
        kinds, legal_gaps = (mask[:, -features.size(1) :] for mask in self._legal(prefix, encoder_out))
        pieces = self.score_pieces(features[wanted]) + self.piece_masks[kinds[wanted]]
        matches = self.gap_query(features) @ encoder_out["gap_states"].transpose(1, 2)  # (B, T, 2G)
        matches = (matches * features.size(-1) ** -0.5).masked_fill(~legal_gaps, MASKED)[wanted]
        unused = (0, self.dictionary.gaps - matches.size(-1) // 2)
        return torch.cat([pieces, *(functional.pad(m, unused, value=MASKED) for m in matches.chunk(2, -1))], dim=-1)

    def _parse(self, tokens: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Which tokens are <from>, which are <to>, and their gap (-1 for any other token)."""
        offset = tokens - self.dictionary.first_from
        is_to = offset >= self.dictionary.gaps
        gap = torch.where(offset >= 0, offset % self.dictionary.gaps, -1).clamp(max=count - 1)
        return (offset >= 0) & ~is_to, is_to, gap

    def _legal(self, prefix: Tensor, encoder_out: EncoderOut) -> tuple[Tensor, Tensor]:
        """After each prefix: the row of `piece_masks`, (B, T), and the legal <from> and <to>, (B, T, 2G).

        Edits go left to right with a kept word between them, span no protected word, and do something.
        """
        is_gap, stretch = encoder_out["is_gap"], encoder_out["stretch"]
        is_from, is_to, gap = self._parse(prefix, is_gap.size(1))
        inserting = is_to & (gap == gap.roll(1, dims=1))

        kinds = torch.full_like(prefix, ANY_OR_END)
        kinds = kinds.masked_fill(prefix == self.dictionary.eos(), END).masked_fill(is_from, NOTHING)
        kinds = kinds.masked_fill(is_to, NEW_WORD_OR_END).masked_fill(inserting, NEW_WORD)

        steps = torch.arange(prefix.size(1), device=prefix.device)
        is_later = steps > steps.unsqueeze(1)  # (T, T). ONNX has no cummax.
        reached = gap.unsqueeze(1).masked_fill(is_later, -1).amax(dim=-1)  # (B, T): the furthest gap so far
        ahead = torch.arange(is_gap.size(1), device=prefix.device) - reached.unsqueeze(-1)  # (B, T, G)
        reachable = stretch.unsqueeze(1) == stretch.gather(1, reached.clamp(min=0)).unsqueeze(-1)
        legal_from = (ahead > 0) & is_gap.unsqueeze(1) & ~(is_from | inserting).unsqueeze(-1)
        legal_to = (ahead >= 0) & reachable & is_from.unsqueeze(-1)
        return kinds, torch.cat([legal_from, legal_to], dim=-1)


@register_model("dual_editor", dataclass=EditorConfig)
class DualEditor(DualModel):
    ends_to_keep = True

    @classmethod
    def build_model(cls, cfg: EditorConfig, task: Any) -> "DualEditor":
        encoder = GapEncoder(cfg, task.vocabulary)
        writable = task.settings.writable
        decoder = EditDecoder(cfg, task.vocabulary, encoder.embed, writable)
        return cls(encoder, decoder, EditNotation(task.vocabulary, writable), cfg.integer_products)
