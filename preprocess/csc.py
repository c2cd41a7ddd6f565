"""The Conversational Sarcasm Corpus (Jang and Frassinelli 2024): replies, without their situations.

Its development split is the only text to train on. A reply is ironic above a mean rating of 3.5, out of 6.
"""

import json
from pathlib import Path
from statistics import fmean

from common import run, tidy, write_table

from fairseq_irony.text.settings import IRONY


def main(raw: Path, out: Path) -> None:
    for split, name in ("train", "dev"), ("test", "test"):
        items = json.loads((raw / "csc" / f"CSC_{name}.json").read_bytes()).values()
        rated = ((item["text"]["response"], fmean(map(float, item["annotations"].values()))) for item in items)
        write_table(out / f"{split}.tsv", ((tidy(text), IRONY[rating > 3.5]) for text, rating in rated))


if __name__ == "__main__":
    run(main)
