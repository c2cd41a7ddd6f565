"""Riloff et al. (2013), in the split of CSDGCN: a line of text, then a line with its label."""

from pathlib import Path

from common import LABELS, run, tidy, write_table

from fairseq_irony.text.lines import read_lines


def main(raw: Path, out: Path) -> None:
    for split in "train", "test":
        lines = list(read_lines(raw / "riloff2013" / f"{split}.raw"))
        rows = zip(lines[::2], lines[1::2], strict=True)
        write_table(out / f"{split}.tsv", ((tidy(text), LABELS[int(label)]) for text, label in rows))


if __name__ == "__main__":
    run(main)
