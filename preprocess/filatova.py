"""Amazon reviews (Filatova 2012), all for testing: the ironic ones, and the regular ones with five stars."""

from pathlib import Path

from common import run, write_lines

from fairseq_irony.io.lines import read_lines


def main(raw: Path, out: Path) -> None:
    rows = [line.split("|") for line in read_lines(raw / "filatova" / "reviews.csv")]
    write_lines(out / "test.ironic", (row[5] for row in rows if row[-1] == "ironic"))
    write_lines(out / "test.five_stars", (row[5] for row in rows if (row[0], row[-1]) == ("5.0", "non-ironic")))


if __name__ == "__main__":
    run(main)
