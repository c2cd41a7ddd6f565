"""The sentences of Mishra et al. (2019), lower-cased and without punctuation, in the styles negative and positive."""

from pathlib import Path

from common import run, write_lines

from fairseq_irony.io.lines import read_lines


def main(raw: Path, out: Path) -> None:
    for style, name in ("negative", "N"), ("positive", "P"):
        write_lines(out / f"train.{style}", read_lines(raw / "mishra2019" / f"{name}.txt"))


if __name__ == "__main__":
    run(main)
