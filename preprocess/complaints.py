"""Tweets to companies (Preoțiuc-Pietro et al. 2019): complaints and others. One in ten is held out, by its hash."""

import csv
from pathlib import Path
from zlib import crc32

from common import run, write_lines


def main(raw: Path, out: Path) -> None:
    with (raw / "complaints" / "complaints-data.csv").open(encoding="utf-8", newline="") as file:
        rows = [(text, label, crc32(text.encode()) % 20) for _, text, label, _ in csv.reader(file)]
    for split, hashes in ("test", [0]), ("valid", [1]), ("train", range(2, 20)):
        for name, wanted in ("complaint", "1"), ("other", "0"):
            write_lines(out / f"{split}.{name}", (text for text, label, n in rows if label == wanted and n in hashes))


if __name__ == "__main__":
    run(main)
