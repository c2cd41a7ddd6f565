"""Print a dual_seq2seq's rewrites of lines that it did not learn from, to be judged: propose_wit.py CORPORA TEXT MODEL

TEXT is its training folder. The verdicts on them are in written/labels/wit.tsv.
"""

import sys
from pathlib import Path
from random import Random

from pool import gather_pool
from propose import proposals, some
from public_text import Corpora

from fairseq_irony import Rewriter
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.english import detokenised

# By target style, so many lines of each source. `valid` is the folder's own validation split.
SHARES = {
    "ironic": {"valid": 220, "tickets": 60, "bad reviews": 70, "angry": 40, "unhappy": 40, "happy": 20},
    "literal": {"valid": 120, "tagged": 110, "explained": 70, "ironic replies": 40},
}
COUNTS = {"ironic": 8, "literal": 4}
LONGEST, BLOCK = 130, 50  # characters; lines


def main(corpora: Corpora, folder: Path, model: Path) -> None:
    rewriter, pool = Rewriter.load(model), gather_pool(corpora)
    learned = {line.rstrip(".") for path in folder.glob("train.*") for line in read_lines(path)}
    for to, shares in SHARES.items():
        source = "literal" if to == "ironic" else "ironic"
        pool["valid"] = list(dict.fromkeys(read_lines(folder / f"valid.{source}-{to}.{source}")))
        texts = []
        for name, most in shares.items():
            usable = (text for text in pool[name] if len(text) <= LONGEST and text == detokenised(text))
            texts += some([text for text in usable if text.rstrip(".") not in learned], most)
        Random(1).shuffle(texts)
        for block in (texts[i : i + BLOCK] for i in range(0, len(texts), BLOCK)):
            for text, found in zip(block, proposals(rewriter, block, to, COUNTS[to]), strict=True):
                print(to, text, *(rewrite for rewrite, _ in found if rewrite != text), sep="\t", flush=True)


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3]))
