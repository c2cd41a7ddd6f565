"""Riloff et al. (2013), in the split of CSDGCN: a line of text, then a line with its label."""

from pathlib import Path

from common import run, tidy, write_table

from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.settings import IRONY


def main(raw: Path, out: Path) -> None:
    for split in "train", "test":
        lines = list(read_lines(raw / "riloff2013" / f"{split}.raw"))
        rows = zip(lines[::2], lines[1::2], strict=True)
        write_table(out / f"{split}.tsv", ((tidy(text), IRONY[int(label)]) for text, label in rows))


if __name__ == "__main__":
    run(main)
