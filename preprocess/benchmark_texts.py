"""The test texts of the detection benchmarks, in one file: they overlap the training corpora, and must be kept out."""

import csv
from pathlib import Path

from common import read_column, run, write_lines

from fairseq_irony.io.lines import read_lines


def main(raw: Path, out: Path) -> None:
    texts = [
        *read_column(raw / "semeval2018-task3" / "SemEval2018-T3_gold_test_taskA_emoji.txt", 2),
        *read_column(raw / "semeval2015-task11" / "tagged-GoldTest.tsv", 2),
        *read_lines(raw / "riloff2013" / "test.raw"),
        *read_lines(raw / "ghosh2016-csdgcn" / "test.raw"),
        *(row[-1] for row in csv.reader(read_lines(raw / "sentiment140-100k" / "testdata.manual.2009.06.14.csv"))),
    ]
    write_lines(out / "test.txt", (text for text in texts if not text.isdigit()))  # digits are the .raw files' labels


if __name__ == "__main__":
    run(main)
