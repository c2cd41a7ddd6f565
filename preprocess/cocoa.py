"""German with du and with Sie, from CoCoA-MT (Nădejde et al. 2022). A tenth of its 400 training pairs validate."""

from pathlib import Path

from common import run, write_pairs

from fairseq_irony.corpus.held_out import HeldOutFilter, assign_splits
from fairseq_irony.io.lines import read_lines

STYLES = ("informal", "formal")


def read_pairs(folder: Path, split: str) -> list[tuple[str, ...]]:
    """Of all domains."""
    paths = (sorted(folder.glob(f"formality-control.{split}.*.en-de.{style}*")) for style in STYLES)
    return list(zip(*([line for path in side for line in read_lines(path)] for side in paths), strict=True))


def main(raw: Path, out: Path) -> None:
    test = read_pairs(raw / "cocoa-de", "test")
    write_pairs(out, "test", test, styles=STYLES)
    unseen = HeldOutFilter(line for pair in test for line in pair)
    pairs = [pair for pair in read_pairs(raw / "cocoa-de", "train") if unseen.allows(*pair)]
    [splits] = assign_splits([pairs], one_in=10, most=40)
    for split in "train", "valid":
        write_pairs(out, split, (pair for pair, its in zip(pairs, splits, strict=True) if its == split), styles=STYLES)


if __name__ == "__main__":
    run(main)
