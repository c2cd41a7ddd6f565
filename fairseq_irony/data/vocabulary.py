"""A model's symbols as a fairseq dictionary, and learning them from a corpus."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import sentencepiece
import torch
from fairseq.data import Dictionary
from torch import Tensor

from fairseq_irony.tokens.pieces import BYTES, Pieces


class Vocabulary(Pieces, Dictionary):
    def fill(self, pieces: Sequence[str], sentencepiece_model: bytes, max_words: int = 0) -> None:
        Dictionary.__init__(self)
        super().fill(pieces, sentencepiece_model, max_words)
        self.count = [1] * len(self.symbols)

    def encode_line(self, line: str, *_: Any, **__: Any) -> Tensor:
        """How fairseq's hub interface hands over a text."""
        return torch.tensor(self.encode_text(line))

    def string(self, tensor: Tensor, *_: Any, **__: Any) -> str:
        """What fairseq's commands print for a sentence: the text itself, so no --post-process is needed."""
        return self.decode_text(tensor.tolist())

    def __reduce__(self) -> tuple[Any, ...]:
        # Data-loading workers get a copy by pickle on macOS and Windows, and the cache has none.
        return filled, (self.pieces, self.sentencepiece_model, self.gaps - 1)


def filled(pieces: Sequence[str], sentencepiece_model: bytes, max_words: int = 0) -> Vocabulary:
    vocabulary = Vocabulary()
    vocabulary.fill(pieces, sentencepiece_model, max_words)
    return vocabulary


def learn_pieces(counts: Mapping[str, int], size: int) -> tuple[list[str], bytes]:
    """About `size` pieces for words with these counts, and their sentencepiece model."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{form}\t{count}" for form, count in counts.items()),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=max(size, 2 * len(set("".join(counts))) + 8),
        hard_vocab_limit=False,
        normalization_rule_name="identity",
        split_by_unicode_script=False,
        character_coverage=0.9999,
        minloglevel=2,
    )
    tokenizer = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    pieces = [tokenizer.id_to_piece(i) for i in range(3, len(tokenizer))]  # after <unk>, <s> and </s>
    return [*pieces, *BYTES], model.getvalue()
