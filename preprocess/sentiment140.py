"""A 100,000-tweet sample of Sentiment140 (Go et al. 2009), in the styles negative and positive."""

from pathlib import Path

from common import run, write_lines

from fairseq_irony.io.lines import read_lines


def main(raw: Path, out: Path) -> None:
    for style in "negative", "positive":
        write_lines(out / f"train.{style}", read_lines(raw / "sentiment140-100k" / f"{style}.txt"))


if __name__ == "__main__":
    run(main)
