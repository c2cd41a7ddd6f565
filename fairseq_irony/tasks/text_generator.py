"""A function of texts in the shape that fairseq-generate and fairseq-interactive expect."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from fairseq_irony.data.vocabulary import Vocabulary


@dataclass
class TextGenerator:
    """Tokens that spell a text come in, and tokens that spell a rewrite or a label go out: never edit symbols."""

    vocabulary: Vocabulary
    answer: Callable[[list[str]], Iterable[Sequence[tuple[str, float]]]]  # for each text, outputs and log-probabilities

    @property
    def eos(self) -> int:
        return int(self.vocabulary.eos())

    def generate(self, models: Any, sample: dict[str, Any], **_: Any) -> list[list[dict[str, Any]]]:
        texts = [self.vocabulary.decode_text(row) for row in sample["net_input"]["src_tokens"].tolist()]
        return [
            [
                {
                    "tokens": torch.tensor(self.vocabulary.encode_text(text)),
                    "score": score,
                    "positional_scores": torch.tensor([score]),  # the printed tokens have no scores of their own
                    "alignment": None,
                }
                for text, score in outputs
            ]
            for outputs in self.answer(texts)
        ]
