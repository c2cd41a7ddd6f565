"""A rewriter's words in a pretrained model's tokens, and back."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from fairseq_irony.text import words
from fairseq_irony.text.splice import usual_space

# Text that a pretrained model has seen, where it has never seen a placeholder.
_STAND_INS = {
    words.URL: "site.com",
    words.USER: "@user",
    words.HASHTAG: "#tag",
    words.NUMBER: "10",
    words.EMOJI: ":)",
    words.OTHER: "&",
    words.BLANK: "_",
}


class Spelling:
    """`decode(encode(line))` has one word for each of the line's, so that a difference between them is an edit."""

    def __init__(self, tokenizer: Any, english: bool, longest_word: int) -> None:
        self.tokenizer, self.english, self.longest_word = tokenizer, english, longest_word  # the last is in tokens
        self.special = {index for index, token in tokenizer.get_added_tokens_decoder().items() if token.special}
        self._read_back = lru_cache(maxsize=1 << 16)(self._read_back_afresh)
        self._split = lru_cache(maxsize=1 << 16)(self._split_afresh)

    def __reduce__(self) -> tuple[Any, ...]:
        # Data-loading workers get a copy by pickle on macOS and Windows, and the caches have none.
        return type(self), (self.tokenizer, self.english, self.longest_word)

    def can_spell(self, word: str) -> bool:
        return self._read_back(word) is not None

    def seen(self, word: str) -> str:
        """What a model that copies the word writes. A tokenizer may lose its capitals, or turn … into three dots."""
        return self._read_back(word) or words.OTHER

    def encode(self, line: Sequence[str]) -> list[int]:
        """The words are spaced as in print, wherever that leaves them the same words."""
        chunks: list[str] = []
        for word in line:
            text = _STAND_INS.get(word, word) if self.can_spell(word) else _STAND_INS[words.OTHER]
            if chunks and self._may_join(chunks[-1], text):
                chunks[-1] += text
            else:
                chunks.append(text)
        return self._tokens(" ".join(chunks))

    def decode(self, tokens: Sequence[int]) -> list[str]:
        return [word for chunk in self.tokenizer.decode(list(tokens)).split() for word in self._split(chunk)]

    def _tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def _may_join(self, left: str, right: str) -> bool:
        return not usual_space(left, right) and self._split(left + right) == self._split(left) + self._split(right)

    def _read_back_afresh(self, word: str) -> str | None:
        tokens = self._tokens(_STAND_INS.get(word, word))
        read = self.decode(tokens)
        is_whole = self.special.isdisjoint(tokens) and len(read) == 1  # <unk> is special
        return read[0] if is_whole and len(tokens) <= self.longest_word else None

    def _split_afresh(self, chunk: str) -> list[str]:
        # Behind a word, since at the start of a line a dash would be taken for the mark of a list.
        return words.forms(words.split(f"a {chunk}", self.english))[1:]
