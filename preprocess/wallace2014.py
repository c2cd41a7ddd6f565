"""Reddit comments (Wallace et al. 2014), all for training. One vote makes a comment ironic."""

from pathlib import Path

from common import read_csv, run, tidy, write_table

from fairseq_irony.text.settings import IRONY


def main(raw: Path, out: Path) -> None:
    rows = read_csv(raw / "wallace2014" / "irony-labeled.csv")
    write_table(out / "train.tsv", ((tidy(row["comment_text"]), IRONY[row["label"] == "1"]) for row in rows))


if __name__ == "__main__":
    run(main)
