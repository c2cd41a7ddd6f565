"""A classifier's view of a text. Unlike a rewriter, it reads emoji, hashtags and numbers, which carry irony."""

from html import unescape
from unicodedata import normalize

from fairseq_irony.text import words


def view(text: str, keep_case: bool = False) -> list[str]:
    """The normaliser's words as typed, each behind one space if it followed any. Who and what is linked is hidden."""
    text = normalize("NFC", " ".join(unescape(text).split())).replace("’", "'")
    seen = []
    for word in words.split(text):
        typed = text[word.start : word.end]
        if word.form == words.USER:
            typed = "@user"
        elif word.form == words.URL and "/" in typed:
            typed = "http"
        space = " " if word.start and text[word.start - 1] == " " else ""
        seen.append(space + (typed if keep_case else typed.lower()))
    return seen
