"""The Internet Argument Corpus, version 2 (Oraby et al. 2016): debate posts. One in ten is held out, by its hash."""

from pathlib import Path
from zlib import crc32

from common import read_csv, run, tidy, write_table

from fairseq_irony.text.settings import IRONY


def main(raw: Path, out: Path) -> None:
    rows = (row for path in sorted((raw / "iac-v2").glob("*.csv")) for row in read_csv(path))
    labels = {row["text"]: IRONY[row["class"] == "sarc"] for row in rows}  # the three files overlap
    for split in "train", "test":
        posts = [text for text in labels if (crc32(text.encode()) % 10 == 0) == (split == "test")]
        write_table(out / f"{split}.tsv", ((tidy(text), labels[text]) for text in posts))


if __name__ == "__main__":
    run(main)
