"""Lines of Shakespeare's plays with their modern versions (Jhamtani et al. 2017), in the published splits."""

from pathlib import Path

from common import run, write_pairs

from fairseq_irony.corpus.held_out import HeldOutFilter
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.english import detokenised

STYLES = ("modern", "original")


def main(raw: Path, out: Path) -> None:
    held_out: list[str] = []
    for split in "test", "valid", "train":  # short lines recur, and each split loses those of the ones before it
        sides = (map(detokenised, read_lines(raw / "shakespeare" / f"{split}.{style}.nltktok")) for style in STYLES)
        unseen = HeldOutFilter(held_out)
        pairs = [pair for pair in zip(*sides, strict=True) if unseen.allows(*pair)]
        write_pairs(out, split, pairs, styles=STYLES)
        held_out += [line for pair in pairs for line in pair]


if __name__ == "__main__":
    run(main)
