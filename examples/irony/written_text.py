"""Reading the model-written text in written/."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple
from zlib import crc32

from public_text import Pair

from fairseq_irony.text.names import is_common

FOLDER = Path(__file__).parent / "written"
BREAK = " ¦ "  # between the sentences of a paragraph
_CHOICE = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")


class Judged(NamedTuple):
    source: str
    rewrite: str
    to: str
    verdict: str  # R, S, G, F or W, as in written/README.md


def lines(pattern: str) -> list[str]:
    rows = (line for path in sorted(FOLDER.glob(pattern)) for line in path.read_text("utf-8").split("\n"))
    return [line for line in rows if line.strip() and not line.startswith("# ")]


is_sensitive = re.compile(rf"\b({'|'.join(lines('sensitive.txt'))})\b", re.IGNORECASE).search


def checksum(text: str) -> str:
    return f"{crc32(text.encode()):08x}"


def pairs(pattern: str) -> list[Pair]:
    """Each line holds both sides, as in: I {hate|love} queues."""
    return [_sides(line) for line in lines(pattern)]


def witty(name: str = "*") -> list[Pair]:
    """A row holds a source and its ironic rewrites."""
    rows = (line.split("\t") for line in lines(f"wit/{name}.tsv"))
    return [(source, expanded(rewrite, source)) for source, *rewrites in rows for rewrite in rewrites]


def meant() -> list[Pair]:
    """A row holds an ironic line, and what its writer means."""
    return [(ironic, literal) for ironic, literal in (line.split("\t") for line in lines("meant/*.tsv"))]


def expanded(rewrite: str, source: str) -> str:
    """With the source, less its last stop, in the place of ~."""
    before, tilde, after = rewrite.partition("~")
    if not tilde:
        return rewrite
    first = source.split()[0].rstrip(",.:!?")
    is_inside = bool(before.strip()) and before.strip()[-1] not in ".!?"
    if is_inside and first == first.capitalize() and first.split("'")[0] != "I" and is_common(first.lower()):
        source = source[0].lower() + source[1:]
    if source.endswith("?"):
        after = after.lstrip(".,")
    return before + source.rstrip(".! ") + after


def paragraphs(name: str = "*") -> list[list[Pair]]:
    """Each sentence as a pair, whose sides are the same if it is sincere."""
    return [[_sides(sentence) for sentence in line.split(BREAK.strip())] for line in lines(f"paragraphs/{name}.txt")]


def starred(line: str) -> tuple[list[str], int | None]:
    """The sentences of a held-out paragraph, and the number of the sarcastic one if there is one."""
    sentences = line.split(BREAK)
    sarcastic = next((i for i, sentence in enumerate(sentences) if sentence.startswith("* ")), None)
    return [sentence.removeprefix("* ") for sentence in sentences], sarcastic


def edited(pattern: str, texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each of `texts` that has an edit, and its edited form.

    The public text is not ours to ship, so a row holds only its checksum, then each change as START:END:NEW.
    """
    rows = {name: changes for name, *changes in (line.split("\t") for line in lines(pattern))}
    for text in texts:
        result = changed(text, rows.pop(checksum(text), []))
        if result != text and result.strip():
            yield text, _tidy(result)


def changed(text: str, changes: list[str]) -> str:
    for start, end, new in (change.split(":", 2) for change in reversed(changes)):
        text = text[: int(start)] + new + text[int(end) :]
    return text


def verdicts(pattern: str, texts: Iterable[str]) -> Iterator[Judged]:
    """The judged rewrites of `texts`. A row holds a checksum, the asked style, the verdict, and the changes."""
    by_checksum = {checksum(text): text for text in texts}
    for name, to, verdict, *changes in (line.split("\t") for line in lines(pattern)):
        if source := by_checksum.get(name):
            yield Judged(source, changed(source, changes), to, verdict)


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


def _sides(line: str) -> Pair:
    return _tidy(_CHOICE.sub(r"\1", line)), _tidy(_CHOICE.sub(r"\2", line))


def _tidy(text: str) -> str:
    return " ".join(text.split())
