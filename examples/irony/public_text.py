"""The public training text, without any line of a validation or test split."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from random import Random
from typing import TypeVar

from fairseq_irony.corpus.copies import key
from fairseq_irony.corpus.held_out import HeldOutFilter
from fairseq_irony.io.labelled import read_examples
from fairseq_irony.io.lines import read_lines
from fairseq_irony.io.tables import read_texts
from fairseq_irony.text import english, words
from fairseq_irony.text.windows import sentences

Pair = tuple[str, str]  # literal, ironic
Item = TypeVar("Item")

LONGEST = 32  # words
_TRAILING_TAGS = re.compile(r"(\s+(#\w+|https?://\S+))+$")


@cache
def view(text: str) -> list[str]:
    return words.forms(words.split(text, english=True))


def some(items: list[Item], most: int, rng: Random) -> list[Item]:
    return rng.sample(items, min(most, len(items)))


def sentences_of(text: str) -> list[str]:
    line = words.split(text, english=True)
    return [text[line[run.start].start : line[run.stop - 1].end] for run in sentences(text, line)]


def restyle(texts: Iterable[str], rng: Random) -> list[str]:
    """Vary the punctuation, alike in all `texts`. Otherwise it tells the corpora apart, and so irony from not."""
    draw = rng.random()
    if draw < 0.25:
        return [" ".join(re.sub(r'[.,!:;"]+(?= |$)', " ", text).split()) or text for text in texts]
    ending = "" if draw < 0.5 else "." if draw < 0.92 else "!"
    return [text + ending if text[-1].isalpha() else text for text in texts]


class Corpora:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        public = [*folder.glob("*/test.*"), *folder.glob("*/valid.*"), *folder.glob("*/a/test.tsv")]
        texts = [text for path in public for text in read_texts(path, None, "text", "")]
        for path in (Path(__file__).parent / "written" / "held_out").iterdir():
            texts += [line.split("\t")[-1] for line in read_lines(path)]
        self.allowed = HeldOutFilter(texts).allows

    def lines(self, *names: str, shortest: int = 3, longest: int = LONGEST) -> list[str]:
        lines = (_TRAILING_TAGS.sub("", line) for name in names for line in read_lines(self.folder / name))
        lines = (english.detokenised(line).replace("_num_", "5") for line in lines)
        distinct = {key(line): line for line in lines if shortest <= len(view(line)) <= longest}
        return list(filter(self.allowed, distinct.values()))

    def posts(self, name: str, label: str) -> list[str]:
        """The whole texts that have this label in a table."""
        rows = read_examples(self.folder / name, "text", "label")
        return [row.text for row in rows if row.label == label and self.allowed(row.text)]

    def pairs(self, name: str) -> list[Pair]:
        """`name` is as in sign/train.literal-ironic."""
        sides = (read_lines(self.folder / f"{name}.{style}") for style in ("literal", "ironic"))
        return [(a, b) for a, b in zip(*sides, strict=True) if "/train." not in name or self.allowed(a, b)]
