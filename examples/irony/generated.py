"""Pairs and sincere lines made from the model-written lists in written/."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from fairseq_irony.text import english, words
from fairseq_irony.text.edits import Edit, diff, merged
from fairseq_irony.text.splice import splice

Pair = tuple[str, str]  # literal, ironic

_NEGATION = re.compile(r"not|no|never|nothing|.*n't|dont|didnt|cant|isnt")


def written(name: str) -> list[str]:
    lines = (Path(__file__).parent / "written" / f"{name}.txt").read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


class Opposites:
    """Swaps praise for complaint, or the reverse, in a line that a person wrote."""

    def __init__(self, to_praise: bool) -> None:
        self.table: dict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
        for line in written("opposites"):
            praise, *complaints = (tuple(phrase.split()) for phrase in re.split(r" [=|] ", line))
            for rank, complaint in enumerate(complaints):
                key, value = (complaint, praise) if to_praise else (praise, complaint)
                self.table[key] += [value] * (1 if rank else 2 * len(complaints))
        self.longest = max(map(len, self.table))

    def swap(self, text: str, rng: Random) -> str | None:
        """None unless the line has one or two such phrases, none of them negated or in a name."""
        line = words.split(text, english=True)
        forms = ["" if word.protected else word.form for word in line]
        edits, swapped, start = [], 0, 0
        while start < len(forms):
            phrases = (tuple(forms[start : start + length]) for length in range(self.longest, 0, -1))
            phrase = next((phrase for phrase in phrases if phrase in self.table), ())
            if phrase:
                if any(map(_NEGATION.fullmatch, forms[max(0, start - 3) : start])):
                    return None
                changes = diff(phrase, rng.choice(self.table[phrase]))
                edits += [Edit(start + edit.start, start + edit.end, edit.words) for edit in changes]
                swapped += bool(changes)
            start += len(phrase) or 1
        return splice(text, line, english.fit(text, line, merged(edits))) if 1 <= swapped <= 2 else None


def framed(rng: Random, each: int) -> Iterator[tuple[Pair, str]]:
    """For each frame, `each` pairs with a bad filler, and beside each the sincere line with a good one."""
    fillers = {
        "{doing}": (written("doing_bad"), written("doing_good")),
        "{event}": (written("events_bad"), written("events_good")),
        "{thing}": (written("things"), written("things")),
    }
    for frame in written("frames"):
        literal, ironic = frame.split(" = ")
        slot = next(slot for slot in fillers if slot in frame)
        for _ in range(each):
            bad, good = map(rng.choice, fillers[slot])
            yield (_fill(literal, slot, bad), _fill(ironic, slot, bad)), _fill(ironic, slot, good)


def _fill(frame: str, slot: str, filler: str) -> str:
    text = frame.replace(slot, filler)
    return text[0].upper() + text[1:]
