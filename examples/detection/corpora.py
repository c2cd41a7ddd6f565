"""The output of preprocess/ and the model-written text, with every held-out text kept out of the training text."""

import csv
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from zlib import crc32

import written_text

from fairseq_irony.corpus.copies import key
from fairseq_irony.corpus.held_out import HeldOutFilter
from fairseq_irony.io.labelled import read_examples
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.english import detokenised

Row = tuple[str, str]  # text, label
WRITTEN = Path(__file__).parent / "written"


def read(path: Path) -> list[Row]:
    """A table, or a file of lines that all have the label in its suffix."""
    if path.suffix == ".tsv":
        return [(example.text, example.label) for example in read_examples(path, "text", "label")]
    return [(line, path.suffix[1:]) for line in read_lines(path)]


def write(path: Path, rows: Iterable[Sequence[object]], columns: Sequence[str] = ("text", "label")) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([columns, *rows])


def written(name: str) -> list[str]:
    """The lines of a file in written/, without the first, which says who wrote it."""
    return [line for line in read_lines(WRITTEN / name) if line.strip()][1:]


def reviews(split: str) -> list[tuple[list[str], int | None]]:
    """The sentences of each held-out review or ticket, and the number of the sarcastic one if there is one."""
    return list(map(written_text.starred, written(f"held_out/{split}.reviews")))


def as_typed(text: str) -> str:
    """Yelp's text is tokenised, and the spaces before its punctuation would mark a line as sincere."""
    return detokenised(text).replace("_num_", "5")


class Corpora:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        texts = [text for split in ("test", "valid") for path in folder.rglob(f"{split}.*") for text, _ in read(path)]
        own = [line for path in (WRITTEN / "held_out").iterdir() for line in read_lines(path)]
        own += [line.split("\t")[-1] for line in written_text.lines("held_out/*")]
        self.held_out = HeldOutFilter(texts + own + [part for line in own for part in line.split(written_text.BREAK)])
        self._parts = cache(self._split)

    def whole(self, name: str) -> list[Row]:
        """All of a training file that is in no held-out split, with its own labels."""
        return [row for row in read(self.folder / name) if self.held_out.allows(row[0])]

    def training(self, name: str) -> list[Row]:
        """Its distinct rows, labelled literal or ironic, but for the tenth that is kept for `validation`."""
        return self._parts(name)[0]

    def validation(self, name: str) -> list[Row]:
        return self._parts(name)[1]

    def _split(self, name: str) -> tuple[list[Row], list[Row]]:
        """A text falls on the same side whichever corpus has it."""
        distinct = {key(text): (text, label if label == "ironic" else "literal") for text, label in self.whole(name)}
        parts: tuple[list[Row], list[Row]] = [], []
        for text_key, (text, label) in distinct.items():
            parts[crc32(text_key.encode()) % 10 == 0].append((as_typed(text) if "yelp" in name else text, label))
        return parts
