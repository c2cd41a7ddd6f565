"""Mathieu Cliche's tweets with and without #sarcasm, stored with JSON's escapes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from common import run, write_lines

from fairseq_irony.io.lines import read_lines


def tweets(path: Path) -> Iterator[str]:
    for line in read_lines(path):
        with suppress(ValueError):  # some lines hold a bare quote, or end in the middle of an escape
            yield json.loads(f'"{line}"').encode().decode()


def main(raw: Path, out: Path) -> None:
    for style, name in ("literal", "regular"), ("ironic", "sarcasm"):
        lines = tweets(raw / "cliche2014" / f"twitDB_{name}.csv")
        write_lines(out / f"train.{style}", (line for line in lines if not line.startswith("RT ")))


if __name__ == "__main__":
    run(main)
