"""Telling a pair that differs by a few words from a free paraphrase, which would teach an editor to garble."""

from collections.abc import Sequence

from fairseq_irony.text import words
from fairseq_irony.text.edits import diff

_MOST_EDITS = 3
_LONGEST_EDIT = 4  # words


def is_minimal(pair: Sequence[str], english: bool = True) -> bool:
    """Whether a few short edits turn the first text into the second, and keep most of it. Marks do not count."""
    source, rewrite = (_spelled_words(text, english) for text in pair)
    sizes = [max(edit.end - edit.start, len(edit.words)) for edit in diff(source, rewrite)]
    if not 1 <= len(sizes) <= _MOST_EDITS or max(sizes) > _LONGEST_EDIT:
        return False
    return sum(sizes) <= max(_LONGEST_EDIT, len(source) / 2)


def _spelled_words(text: str, english: bool) -> list[str]:
    return [form for form in words.forms(words.split(text, english)) if form[0].isalpha()]
