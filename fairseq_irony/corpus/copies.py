"""Recognising two copies of a text, however each corpus cleaned or tokenised it."""

import regex

from fairseq_irony.text import words

_letters = regex.compile(r"[\p{L}\p{M}]+").findall


def key(text: str) -> str:
    """The text's letters in lower case, without its links, mentions, hashtags or numbers, unless that is all it has."""
    forms = [word.form for word in words.split(text) if not word.protected]
    return "".join(_letters("".join(forms).casefold())) or text.strip()
