"""The normalised form of Zhu et al.: the normaliser's words, restored to plain English.

ekphrasis's patterns are applied to one short word at a time, since some take cubic time on a long
line. Its segmenter and speller would download word counts, so wordsegment's serve instead.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, product
from pathlib import Path
from typing import Any

from ekphrasis.classes.exmanager import ExManager

from fairseq_irony.corpus.steps import Steps
from fairseq_irony.errors import InputError
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text import words

ABBREVIATIONS = Path(__file__).with_name("abbreviations.txt")

_PATTERNS = ExManager.expressions
_is_number = re.compile("|".join(_PATTERNS[name] for name in ("MONEY", "TIME", "PERCENT", "NUMBER"))).fullmatch
_is_elongated = re.compile(_PATTERNS["ELONGATED"]).search
_RUN = re.compile(_PATTERNS["NORMALIZE_ELONG"])
_CAMEL = re.compile(_PATTERNS["CAMEL_SPLIT"])
_LONGEST_HASHTAG = 30  # letters; segmenting is cubic in them
_MOST_HASHTAGS = 10  # in a line
_MOST_RUNS = 5  # in a word; each doubles the spellings to try


def read_abbreviations(path: Path) -> dict[str, str]:
    """Each line is an abbreviation, a tab or space, and what it stands for. The first entry for a word counts."""
    table: dict[str, str] = {}
    for number, line in enumerate(read_lines(path, encoding="utf-8" if path == ABBREVIATIONS else None), 1):
        if line.strip() and not line.startswith(("#", "$")):
            if not (entry := re.fullmatch(r"([^\s,;=]+)[\s,;=]+(.+)", line.strip().lower())):
                raise InputError(f"{path}, line {number}: not an abbreviation followed by its meaning")
            table.setdefault(entry[1], entry[2])
    return table


class PaperForm:
    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        self._restore = lru_cache(maxsize=1 << 17)(self._restore_afresh)

    def __call__(self, text: str, line: Sequence[words.Word]) -> list[str]:
        """The tokens of `text`, which the normaliser split into `line`."""
        tokens: list[str] = []
        hashtags = 0
        for word in line:
            hashtags += word.form == words.HASHTAG
            kind = words.OTHER if word.form == words.HASHTAG and hashtags > _MOST_HASHTAGS else word.form
            restored = self._restore(text[word.start : word.end], kind)
            if restored not in (("am",), ("pm",)) or tokens[-1:] != [words.NUMBER]:  # 6 pm is one time
                tokens += restored
        return tokens

    def _restore_afresh(self, typed: str, kind: str) -> tuple[str, ...]:
        runs = self.steps.runs
        if kind == words.USER and runs("mentions"):
            return (words.USER,)
        if kind == words.URL:
            return (typed,)
        if len(typed) <= words.LONGEST_WORD:
            if kind == words.NUMBER and runs("numbers") and _is_number(typed):
                return (words.NUMBER,)
            if kind == words.HASHTAG and runs("inner-hashtags"):
                return tuple(chain.from_iterable(map(self._restore_word, _hashtag_words(typed[1:]))))
        if kind not in words.PLACEHOLDERS and not kind[0].isalpha() and runs("repeated"):
            return (kind[0],)
        return self._restore_word(typed.replace("’", "'"))

    def _restore_word(self, word: str) -> tuple[str, ...]:
        runs = self.steps.runs
        word = word.lower() if runs("capitals") and word[0].isalnum() else word
        if runs("elongated") and len(word) <= words.LONGEST_WORD and _is_elongated(word):
            word = _shortened(word)
        if runs("abbreviations") and word.lower() in self.steps.abbreviations:
            return tuple(self.steps.abbreviations[word.lower()].split())
        return (word,)


def _hashtag_words(tag: str) -> list[str]:
    parts: list[str] = _CAMEL.sub(r" \1", tag).replace("_", " ").split()
    if len(parts) == 1 and tag.isascii() and tag.isalpha() and len(tag) <= _LONGEST_HASHTAG:
        return list(_segmenter().segment(tag))
    return parts


def _shortened(word: str) -> str:
    """The commonest word with each run of a letter cut to one or two: soooo is so, and goooood is good."""
    for _ in range(len(_RUN.findall(word)) - _MOST_RUNS):
        word = _RUN.sub(r"\1", word, count=1)
    parts = _RUN.split(word)  # the runs' letters are at the odd places
    spellings = map("".join, product(*([part * 2, part] if i % 2 else [part] for i, part in enumerate(parts))))
    return max(spellings, key=lambda spelling: float(_segmenter().unigrams.get(spelling.lower(), 0)))


@cache
def _segmenter() -> Any:
    import wordsegment

    segmenter = wordsegment.Segmenter()
    segmenter.load()
    return segmenter
