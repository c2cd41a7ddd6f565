"""Remarks about a line's own situation, made of a frame and what fills it for that line.

flan-t5-base cannot learn free wit from thousands of jokes: it writes remarks that sound right and mean nothing. It can
learn what a complaint lacks, or which virtue has failed, and the frame then brings the irony.
"""

from collections.abc import Iterable, Iterator
from random import Random
from string import Formatter
from typing import NamedTuple

import written_text as written
from public_text import Pair


class Situation(NamedTuple):
    text: str
    kind: str  # bad, question, good or plain
    fillers: dict[str, str]  # by slot, as in written/README.md


def situations(texts: Iterable[str]) -> Iterator[Situation]:
    """Those of `texts` that have a row: a checksum, the kind, and each filler as SLOT=WORDS."""
    by_checksum = {written.checksum(text): text for text in texts}
    for name, kind, *fillers in (line.split("\t") for line in written.lines("situations/fillers.tsv")):
        if text := by_checksum.get(name):
            yield Situation(text, kind, dict(filler.split("=", 1) for filler in fillers))


def remarks(found: Iterable[Situation], rng: Random) -> Iterator[Pair]:
    """A rewrite for each filler, in a frame that is drawn at random."""
    frames = [line.split("\t") for line in written.lines("situations/frames.txt")]
    for situation in found:
        fitting = [frame for kind, frame in frames if kind == situation.kind and _fits(frame, situation)]
        for slot in situation.fillers:
            if choices := [frame for frame in fitting if _slots(frame)[-1] == slot]:
                yield situation.text, written.expanded(rng.choice(choices).format(**situation.fillers), situation.text)


def _slots(frame: str) -> list[str]:
    return [slot for _, slot, _, _ in Formatter().parse(frame) if slot]


def _fits(frame: str, situation: Situation) -> bool:
    """Nothing goes in front of a mention or a question."""
    takes_an_opening = not situation.text.startswith("@") and "?" not in situation.text
    return situation.fillers.keys() >= set(_slots(frame)) and (takes_an_opening or frame.startswith("~"))
