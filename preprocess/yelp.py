"""Yelp review sentences (Shen et al. 2017; splits of Li et al. 2018), in the styles negative and positive."""

from pathlib import Path

from common import run, write_lines

from fairseq_irony.io.lines import read_lines


def main(raw: Path, out: Path) -> None:
    for label, style in enumerate(["negative", "positive"]):
        held_out: set[str] = set()
        for split, name in ("valid", "dev"), ("test", "test"):
            lines = list(read_lines(raw / "yelp" / "li2018" / f"sentiment.{name}.{label}"))
            write_lines(out / f"{split}.{style}", lines)
            held_out.update(line.strip() for line in lines)
        # Shen's dev and test files serve as the training text, and they hold Li's sentences too.
        paths = [raw / "yelp" / "shen2017" / f"sentiment.{name}.{label}" for name in ("dev", "test")]
        train = (line for path in paths for line in read_lines(path) if line.strip() not in held_out)
        write_lines(out / f"train.{style}", train)


if __name__ == "__main__":
    run(main)
