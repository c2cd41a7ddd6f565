"""ParaDetox (Logacheva et al. 2022): rude sentences, each with its first neutral rewrite by a person.

It has no splits, so 500 pairs each are held out for validation and testing. The training pairs are shuffled, so that
the first thousand are a fair sample.
"""

import csv
from pathlib import Path
from random import Random

from common import run, write_pairs

from fairseq_irony.corpus.held_out import assign_splits
from fairseq_irony.text.english import detokenised


def main(raw: Path, out: Path) -> None:
    with (raw / "paradetox" / "paradetox.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    # The rude side is tokenised and the neutral one often not, which is no part of either style.
    pairs = [(detokenised(row["toxic"]), detokenised(row["neutral1"])) for row in rows]
    Random(1).shuffle(pairs)
    [splits] = assign_splits([pairs], one_in=20, most=500, splits=("test", "valid"))
    for split in "train", "valid", "test":
        chosen = (pair for pair, its in zip(pairs, splits, strict=True) if its == split)
        write_pairs(out, split, chosen, styles=("rude", "neutral"))


if __name__ == "__main__":
    run(main)
