"""The output of preprocess/, with every test text kept out of the training text."""

import csv
from collections.abc import Iterable
from pathlib import Path

from fairseq_irony.corpus.held_out import HeldOutFilter
from fairseq_irony.io.labelled import read_examples
from fairseq_irony.io.lines import read_lines

Row = tuple[str, str]  # text, label


def read(path: Path) -> list[Row]:
    """A table, or a file of lines that all have the label in its suffix."""
    if path.suffix == ".tsv":
        return [(example.text, example.label) for example in read_examples(path, "text", "label")]
    return [(line, path.suffix[1:]) for line in read_lines(path)]


def write(path: Path, rows: Iterable[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([("text", "label"), *rows])


class Corpora:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        held_out = [*folder.rglob("test.*"), *folder.rglob("valid.*")]
        self.held_out = HeldOutFilter(text for path in held_out for text, _ in read(path))

    def training(self, name: str) -> list[Row]:
        return [row for row in read(self.folder / name) if self.held_out.allows(row[0])]
