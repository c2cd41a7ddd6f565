"""SemEval-2015 Task 11 (Ghosh et al. 2015): the sentiment of figurative tweets, from -5 to 5.

The tables keep #irony and its like, as the published systems did: here they are not the label.
"""

from pathlib import Path

from common import read_column, run, write_lines, write_table

from fairseq_irony.corpus.cleaning import LABEL_HASHTAG


def main(raw: Path, out: Path) -> None:
    for split, name in ("train", "train"), ("test", "GoldTest"):
        path = raw / "semeval2015-task11" / f"tagged-{name}.tsv"
        write_table(out / f"{split}.tsv", zip(read_column(path, 2), read_column(path, 1), strict=True))
        write_lines(out / f"{split}.ironic", filter(LABEL_HASHTAG.search, read_column(path, 2)))


if __name__ == "__main__":
    run(main)
