"""Write the table of `evaluate`'s word swap, from SIGN's training pairs: make_swaps.py CORPORA"""

import sys
from pathlib import Path

from fairseq_irony.evaluation.word_swap import TABLE, learn_swaps
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.settings import IRONY


def main(corpora: Path) -> None:
    sides = {style: list(read_lines(corpora / "sign" / f"train.literal-ironic.{style}")) for style in IRONY}
    rows = [
        f"{to} {word} {rate:.5f} {replacement}\n"
        for to, other in (IRONY, IRONY[::-1])
        for word, (rate, replacement) in sorted(learn_swaps(zip(sides[other], sides[to], strict=True)).items())
    ]
    TABLE.write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
