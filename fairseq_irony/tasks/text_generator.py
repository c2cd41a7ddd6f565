"""The text-to-text function in the shape that fairseq-generate and fairseq-interactive expect."""

from dataclasses import dataclass
from typing import Any

import torch

from fairseq_irony.decoding.generator import EditGenerator
from fairseq_irony.decoding.texts import rewrite_texts
from fairseq_irony.text.settings import Settings


@dataclass
class TextGenerator:
    """Tokens that spell a text come in, and tokens that spell its rewrite go out: never edit symbols."""

    generator: EditGenerator
    settings: Settings
    to: int
    force: bool
    nbest: int

    @property
    def eos(self) -> int:
        return int(self.generator.eos)

    def generate(self, models: Any, sample: dict[str, Any], **_: Any) -> list[list[dict[str, Any]]]:
        vocabulary = self.generator.tgt_dict
        texts = [vocabulary.decode_text(row) for row in sample["net_input"]["src_tokens"].tolist()]
        return [
            [
                {
                    "tokens": torch.tensor(vocabulary.encode_text(text)),
                    "score": score,
                    "positional_scores": torch.tensor([score]),  # copied text has no score of its own
                    "alignment": None,
                }
                for text, score in candidates
            ]
            for candidates in rewrite_texts(self.generator, self.settings, texts, self.to, self.force, self.nbest)
        ]
