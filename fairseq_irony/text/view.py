"""A classifier's view of a text. Unlike a rewriter, it reads emoji, hashtags and numbers, which carry irony."""

from functools import lru_cache
from html import unescape
from unicodedata import normalize

from fairseq_irony.text import words


def view(text: str, keep_case: bool = False) -> list[str]:
    """The normaliser's words as typed, each behind one space if it followed any. Who and what is linked is hidden."""
    seen: list[str] = []
    for chunk in normalize("NFC", unescape(text)).replace("’", "'").split():
        seen += (_view_cached if len(chunk) <= words.LONGEST_WORD else _view_chunk)(chunk, keep_case)
    return [word.lstrip(" ") for word in seen[:1]] + seen[1:]


def _view_chunk(chunk: str, keep_case: bool) -> tuple[str, ...]:
    seen = []
    for word in words.split(chunk):
        typed = chunk[word.start : word.end]
        if word.form == words.USER:
            typed = "@user"
        elif word.form == words.URL and "/" in typed:
            typed = "http"
        seen.append(("" if word.start else " ") + (typed if keep_case else typed.lower()))
    return tuple(seen)


_view_cached = lru_cache(maxsize=1 << 16)(_view_chunk)
