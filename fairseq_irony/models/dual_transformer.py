"""The model of Zhu et al. (2019): its decoder writes the whole sentence."""

from collections.abc import Sequence
from typing import Any

import torch
from fairseq.models import register_model
from torch import Tensor
from torch.nn import functional

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.models.dual_model import DualModel, Words
from fairseq_irony.models.stack import MASKED, DualDecoder, DualEncoder, Embedder, EncoderOut, StackConfig
from fairseq_irony.text.edits import Edit, diff


class SentenceDecoder(DualDecoder):
    def __init__(self, cfg: StackConfig, vocabulary: Vocabulary, embed: Embedder) -> None:
        super().__init__(cfg, vocabulary, embed)
        mask = torch.zeros(vocabulary.first_from)
        mask[[vocabulary.bos(), vocabulary.pad(), vocabulary.unk()]] = MASKED
        self.register_buffer("mask", mask, persistent=False)

    def embed_symbols(self, tokens: Tensor, encoder_out: EncoderOut) -> Tensor:
        # A beam with nothing legal left may hold an edit symbol, which has no embedding.
        vectors: Tensor = self.embed(tokens.clamp(max=self.dictionary.first_from - 1))
        return vectors

    def score_symbols(self, features: Tensor, prefix: Tensor, encoder_out: EncoderOut, wanted: Any) -> Tensor:
        pieces = functional.linear(features[wanted], self.embed.table.weight, self.mask)
        return functional.pad(pieces, (0, 2 * self.dictionary.gaps), value=MASKED)


@register_model("dual_transformer", dataclass=StackConfig)
class DualTransformer(DualModel):
    @classmethod
    def build_model(cls, cfg: StackConfig, task: Any) -> "DualTransformer":
        encoder = DualEncoder(cfg, task.vocabulary)
        return cls(encoder, SentenceDecoder(cfg, task.vocabulary, encoder.embed))

    def target_tokens(self, source: Words, rewrite: Words) -> list[int]:
        return [token for word in rewrite for token in self.vocabulary.encode_word(word)] + [self.vocabulary.eos()]

    def read_tokens(self, source: Words, tokens: Sequence[int]) -> list[Edit]:
        return diff(source, self.vocabulary.decode_words(tokens))
