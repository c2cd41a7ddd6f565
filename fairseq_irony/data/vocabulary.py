"""A fairseq dictionary that holds its sentencepiece model and can spell any text."""

import io
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import sentencepiece
import torch
from fairseq.data import Dictionary
from torch import Tensor

from fairseq_irony.text.words import PLACEHOLDERS

BYTES = [f"<0x{byte:02X}>" for byte in range(256)]


class Vocabulary(Dictionary):
    """fairseq's four symbols, the corpus's pieces, bytes and placeholders, then the edit symbols.

    It starts empty and is filled in place, because fairseq-generate takes a reference to the
    dictionary before it opens the checkpoint. With no sentencepiece model, it spells in bytes.
    """

    def fill(self, pieces: Sequence[str], sentencepiece_model: bytes, max_words: int = 0) -> None:
        Dictionary.__init__(self)
        self.pieces, self.sentencepiece_model = list(pieces), sentencepiece_model
        self._tokenizer = sentencepiece.SentencePieceProcessor(model_proto=sentencepiece_model)
        for piece in pieces:
            self.add_symbol(piece, overwrite=True)
        self._bytes = [self.add_symbol(symbol) for symbol in BYTES]
        self.placeholders = {form: self.add_symbol(form) for form in PLACEHOLDERS}

        # What each symbol adds to a text. Every word is spelled with a space in front.
        self.spellings = [symbol.replace("▁", " ").encode() for symbol in self.symbols]
        self.spellings[: self.nspecial] = [b"", b"", b"", "\ufffd".encode()]
        for byte, index in enumerate(self._bytes):
            self.spellings[index] = bytes([byte])
        for form, index in self.placeholders.items():
            self.spellings[index] = f" {form}".encode()

        self.gaps = max_words + 1
        self.first_from = len(self)
        self.first_to = self.first_from + self.gaps
        for kind in ("from", "to"):
            for gap in range(self.gaps):
                self.add_symbol(f"<{kind} {gap}>")
        self._spell = lru_cache(maxsize=1 << 16)(self._spell_afresh)

    def encode_text(self, text: str) -> list[int]:
        """Tokens that `decode_text` turns back into exactly `text`, whatever the sentencepiece model."""
        return [*chain.from_iterable(map(self._spell, text.split(" "))), self.eos()]

    def decode_text(self, tokens: Iterable[int]) -> str:
        return self._join(tokens).removeprefix(b" ").decode(errors="replace")

    def encode_word(self, form: str) -> Sequence[int]:
        return (self.placeholders[form],) if form in self.placeholders else self._spell(form)

    def decode_words(self, tokens: Iterable[int]) -> list[str]:
        return [word for word in self.decode_text(tokens).split(" ") if word]

    def encode_line(self, line: str, *_: Any, **__: Any) -> Tensor:
        """How fairseq's hub interface hands over a text."""
        return torch.tensor(self.encode_text(line))

    def string(self, tensor: Tensor, *_: Any, **__: Any) -> str:
        """What fairseq's commands print for a sentence: the text itself, so no --post-process is needed."""
        return self.decode_text(tensor.tolist())

    def __reduce__(self) -> tuple[Any, ...]:
        # Data-loading workers get a copy by pickle on macOS and Windows, and the cache has none.
        return filled, (self.pieces, self.sentencepiece_model, self.gaps - 1)

    def _join(self, tokens: Iterable[int]) -> bytes:
        return b"".join([self.spellings[token] for token in tokens])

    def _spell_afresh(self, chunk: str) -> tuple[int, ...]:
        pieces = self._tokenizer.encode(chunk, out_type=str) if self.sentencepiece_model else []
        if not pieces or not pieces[0].startswith("▁"):
            pieces.insert(0, "▁")
        tokens: list[int] = []
        for piece in pieces:
            known = piece in self and self.nspecial <= self.index(piece) < self.first_from
            tokens += [self.index(piece)] if known else [self._bytes[b] for b in piece.replace("▁", " ").encode()]
        wanted = f" {chunk}".encode()
        # sentencepiece may have normalised the chunk, or read a typed ▁ as a space.
        return tuple(tokens if self._join(tokens) == wanted else [self._bytes[byte] for byte in wanted])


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
