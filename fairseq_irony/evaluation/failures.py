"""The failures of Zhu et al. (section 5.6) that need no model to see."""

from collections import Counter
from itertools import pairwise

from fairseq_irony.text import words


def spoken(text: str) -> list[str]:
    """The words, without the case, spacing and punctuation by which a copy could pass for a rewrite."""
    typed = (text[word.start : word.end].casefold().replace("’", "'") for word in words.split(text))
    return [word for word in typed if any(map(str.isalnum, word))]


def is_unchanged(source: list[str], rewrite: list[str]) -> bool:
    return "".join(source).replace("'", "") == "".join(rewrite).replace("'", "")


def has_new_repetition(source: list[str], rewrite: list[str]) -> bool:
    """A word twice in a row, three words that come twice, or a word that gains two uses and has three."""
    gained = Counter(rewrite) - Counter(source)
    stuck = any(count >= 2 and rewrite.count(word) >= 3 for word, count in gained.items())
    return stuck or _echoes(rewrite) > _echoes(source)


def _echoes(line: list[str]) -> int:
    triples = list(zip(line, line[1:], line[2:], strict=False))
    return sum(a == b for a, b in pairwise(line)) + len(triples) - len(set(triples))
