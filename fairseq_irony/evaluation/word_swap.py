"""The word swap: the simplest rewriter of irony that people's edits suggest, and the baseline of the edit score."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fairseq_irony.evaluation.edit_score import english_bag
from fairseq_irony.io.lines import read_lines

TABLE = Path(__file__).with_name("swaps.txt")  # examples/irony/make_swaps.py writes it
_NEGATIONS = [re.compile(r"\b(do|does|did)(n'?t| not) "), re.compile(r"n't\b| not\b")]
_DOUBT = 5  # unswapped uses that every word is granted, so that a rare one does not come first


class Swap(NamedTuple):
    rate: float  # how often people swapped the word
    replacement: str


def word_swap(text: str, to: str) -> str:
    """To ironic, the text without its first negation. Otherwise, with one word swapped: the likeliest to be."""
    text = text.lower().replace("’", "'")
    if to == "ironic" and (negation := next((found for found in _NEGATIONS if found.search(text)), None)):
        return negation.sub("", text, count=1)
    swaps = _table()[to]
    known = [word for word in re.findall(r"[a-z']+", text) if word in swaps]
    if not known:
        return text
    word = max(known, key=lambda word: swaps[word].rate)
    return re.sub(rf"\b{word}\b", swaps[word].replacement, text, count=1)


def learn_swaps(pairs: Iterable[tuple[str, str]]) -> dict[str, Swap]:
    """From each source and its rewrite: the words that were at least twice the only change, for the same word."""
    uses: Counter[str] = Counter()
    replacements: dict[str, Counter[str]] = defaultdict(Counter)
    for source, rewrite in (map(english_bag, pair) for pair in pairs):
        removed, added = source - rewrite, rewrite - source
        uses.update(source if removed or added else ())
        if len(removed) == len(added) == 1:
            replacements[min(removed)].update(added)
    return {
        word: Swap(counts.total() / (uses[word] + _DOUBT), counts.most_common(1)[0][0])
        for word, counts in replacements.items()
        if max(counts.values()) >= 2
    }


@cache
def _table() -> dict[str, dict[str, Swap]]:
    """By target style."""
    table: dict[str, dict[str, Swap]] = defaultdict(dict)
    for to, word, rate, replacement in map(str.split, read_lines(TABLE)):
        table[to][word] = Swap(float(rate), replacement)
    return table
