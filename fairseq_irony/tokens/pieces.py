"""A model's symbols, which can spell any text."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import sentencepiece

from fairseq_irony.text.words import PLACEHOLDERS

SPECIAL = ("<s>", "<pad>", "</s>", "<unk>")  # as fairseq numbers them
BOS, PAD, EOS, _ = range(len(SPECIAL))
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]


class Pieces:
    """fairseq's four symbols, the corpus's pieces, bytes and placeholders, then the edit symbols.

    It starts empty and is filled in place, because fairseq-generate takes a reference to the
    dictionary before it opens the checkpoint. With no sentencepiece model, it spells in bytes.
    """

    def fill(self, pieces: Sequence[str], sentencepiece_model: bytes, max_words: int = 0) -> None:
        self.pieces, self.sentencepiece_model = list(pieces), sentencepiece_model
        self._tokenizer = sentencepiece.SentencePieceProcessor(model_proto=sentencepiece_model)
        self.symbols = [*SPECIAL, *pieces]
        self.indices = {symbol: index for index, symbol in enumerate(self.symbols)}
        self._bytes = list(map(self._added, BYTES))
        self.placeholders = {form: self._added(form) for form in PLACEHOLDERS}

        # What each symbol adds to a text. Every word is spelled with a space in front.
        self.spellings = [symbol.replace("▁", " ").encode() for symbol in self.symbols]
        self.spellings[: len(SPECIAL)] = [b"", b"", b"", "\ufffd".encode()]
        for byte, index in enumerate(self._bytes):
            self.spellings[index] = bytes([byte])
        for form, index in self.placeholders.items():
            self.spellings[index] = f" {form}".encode()

        self.gaps = max_words + 1
        self.first_from = len(self.symbols)
        self.first_to = self.first_from + self.gaps
        for kind in ("from", "to"):
            for gap in range(self.gaps):
                self._added(f"<{kind} {gap}>")
        self._spell = lru_cache(maxsize=1 << 16)(self._spell_afresh)

    def encode_text(self, text: str) -> list[int]:
        """Tokens that `decode_text` turns back into exactly `text`, whatever the sentencepiece model."""
        return [*chain.from_iterable(map(self._spell, text.split(" "))), EOS]

    def decode_text(self, tokens: Iterable[int]) -> str:
        return self._join(tokens).removeprefix(b" ").decode(errors="replace")

    def encode_word(self, form: str) -> Sequence[int]:
        return (self.placeholders[form],) if form in self.placeholders else self._spell(form)

    def decode_words(self, tokens: Iterable[int]) -> list[str]:
        return [word for word in self.decode_text(tokens).split(" ") if word]

    def _added(self, symbol: str) -> int:
        """Its index, which is a new one unless it is there already."""
        if symbol not in self.indices:
            self.indices[symbol] = len(self.symbols)
            self.symbols.append(symbol)
        return self.indices[symbol]

    def _join(self, tokens: Iterable[int]) -> bytes:
        return b"".join([self.spellings[token] for token in tokens])

    def _spell_afresh(self, chunk: str) -> tuple[int, ...]:
        pieces = self._tokenizer.encode(chunk, out_type=str) if self.sentencepiece_model else []
        if not pieces or not pieces[0].startswith("▁"):
            pieces.insert(0, "▁")
        tokens: list[int] = []
        for piece in pieces:
            index = self.indices.get(piece, 0)
            is_known = len(SPECIAL) <= index < self.first_from
            tokens += [index] if is_known else [self._bytes[byte] for byte in piece.replace("▁", " ").encode()]
        wanted = f" {chunk}".encode()
        # sentencepiece may have normalised the chunk, or read a typed ▁ as a space.
        return tuple(tokens if self._join(tokens) == wanted else [self._bytes[byte] for byte in wanted])
