"""Recognising two copies of a text, however each corpus cleaned or tokenised it."""

from collections.abc import Iterable, Sequence

import regex

from fairseq_irony.text import words

_letters = regex.compile(r"[\p{L}\p{M}]+").findall


def key(text: str, line: Sequence[words.Word] | None = None) -> str:
    """The text's letters, without its links, mentions, hashtags or numbers, unless that is all it has.

    `line` is the text's words, if the caller has them already.
    """
    return letters([word.form for word in line or words.split(text) if not word.protected]) or text.strip()


def letters(forms: Iterable[str]) -> str:
    return "".join(_letters("".join(forms).casefold()))
