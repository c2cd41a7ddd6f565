"""Amazon reviews (Filatova 2012), all for testing: as a table, and the regular ones with five stars as lines."""

from pathlib import Path

from common import run, tidy, write_lines, write_table

from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.settings import IRONY


def main(raw: Path, out: Path) -> None:
    rows = [line.split("|") for line in read_lines(raw / "filatova" / "reviews.csv")]
    write_table(out / "test.tsv", ((tidy(row[5]), IRONY[row[-1] == "ironic"]) for row in rows[1:]))
    write_lines(out / "test.five_stars", (row[5] for row in rows if (row[0], row[-1]) == ("5.0", "non-ironic")))
    marked = (line.partition("\t")[2].strip('"') for line in read_lines(raw / "filatova" / "sarcasm_lines.txt"))
    write_lines(out / "test.passages", marked)  # what the annotators found ironic


if __name__ == "__main__":
    run(main)
