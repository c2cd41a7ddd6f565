"""Ghosh and Veale (2016): tweets labelled by their hashtags."""

from pathlib import Path

from common import run, write_lines

from fairseq_irony.io.lines import read_lines


def main(raw: Path, out: Path) -> None:
    rows = [line.split("\t", 2) for line in read_lines(raw / "ghosh2016" / "Train_v1.txt")]
    for style, label in ("literal", "0"), ("ironic", "1"):
        write_lines(out / f"train.{style}", (row[2] for row in rows if row[1:2] == [label]))


if __name__ == "__main__":
    run(main)
