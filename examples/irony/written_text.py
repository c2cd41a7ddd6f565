"""Reading the model-written text in written/."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from zlib import crc32

from public_text import Pair

FOLDER = Path(__file__).parent / "written"
_CHOICE = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")


def lines(pattern: str) -> list[str]:
    rows = (line for path in sorted(FOLDER.glob(pattern)) for line in path.read_text("utf-8").split("\n"))
    return [line for line in rows if line.strip() and not line.startswith("# ")]


def checksum(text: str) -> str:
    return f"{crc32(text.encode()):08x}"


def pairs(pattern: str) -> list[Pair]:
    """Each line holds both sides, as in: I {hate|love} queues."""
    return [(_tidy(_CHOICE.sub(r"\1", line)), _tidy(_CHOICE.sub(r"\2", line))) for line in lines(pattern)]


def edited(pattern: str, texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each of `texts` that has an edit, and its edited form.

    The public text is not ours to ship, so a row holds only its checksum, then each change as START:END:NEW.
    """
    rows = {name: changes for name, *changes in (line.split("\t") for line in lines(pattern))}
    for text in texts:
        result = text
        for start, end, new in (change.split(":", 2) for change in reversed(rows.pop(checksum(text), []))):
            result = result[: int(start)] + new + result[int(end) :]
        if result != text and result.strip():
            yield text, _tidy(result)


def framed(rng: Random, each: int) -> Iterator[tuple[Pair, str]]:
    """For each frame, `each` pairs with a bad filler, and beside each the sincere line with a good one."""
    fillers = {
        "{doing}": (lines("frames/doing_bad.txt"), lines("frames/doing_good.txt")),
        "{event}": (lines("frames/events_bad.txt"), lines("frames/events_good.txt")),
    }
    for frame in lines("frames/frames.txt"):
        literal, ironic = frame.split(" = ")
        slot = next(slot for slot in fillers if slot in frame)
        for _ in range(each):
            bad, good = map(rng.choice, fillers[slot])
            yield (literal.replace(slot, bad), ironic.replace(slot, bad)), ironic.replace(slot, good)


def _tidy(text: str) -> str:
    return " ".join(text.split())
