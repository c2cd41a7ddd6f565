"""SARC 2.0 politics (Khodak et al. 2018): Reddit replies, without their threads."""

from pathlib import Path

from common import run, tidy, write_table

from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.settings import IRONY


def main(raw: Path, out: Path) -> None:
    for split in "train", "test":
        rows = (f"{line} ".split(" ", 3) for line in read_lines(raw / "sarc2-pol" / f"{split}_pol_users.txt"))
        write_table(out / f"{split}.tsv", ((tidy(text), IRONY[int(label)]) for _, label, _, text in rows))


if __name__ == "__main__":
    run(main)
