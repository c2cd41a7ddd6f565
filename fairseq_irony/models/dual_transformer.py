"""The model of Zhu et al. (2019): its decoder writes the whole sentence."""

from typing import Any

from fairseq.models import register_model
from torch import Tensor

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.models.stack import DualDecoder, DualEncoder, Embedder, EncoderOut, StackConfig
from fairseq_irony.tokens.notation import Notation


class SentenceDecoder(DualDecoder):
    def __init__(self, cfg: StackConfig, vocabulary: Vocabulary, embed: Embedder) -> None:
        super().__init__(cfg, vocabulary, embed, [vocabulary.eos(), *range(vocabulary.nspecial, vocabulary.first_from)])

    def embed_symbols(self, tokens: Tensor, encoder_out: EncoderOut) -> Tensor:
        # A beam with nothing legal left may hold an edit symbol, which has no embedding.
        vectors: Tensor = self.embed(tokens.clamp(max=self.dictionary.first_from - 1))
        return vectors

    def score_symbols(self, features: Tensor, prefix: Tensor, encoder_out: EncoderOut, wanted: Any) -> Tensor:
        return self.score_pieces(features[wanted])


@register_model("dual_transformer", dataclass=StackConfig)
class DualTransformer(DualModel):
    @classmethod
    def build_model(cls, cfg: StackConfig, task: Any) -> "DualTransformer":
        encoder = DualEncoder(cfg, task.vocabulary)
        decoder = SentenceDecoder(cfg, task.vocabulary, encoder.embed)
        return cls(encoder, decoder, Notation(task.vocabulary, task.settings.writable), cfg.integer_products)
