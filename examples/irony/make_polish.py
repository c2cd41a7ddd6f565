"""The folder for the draft's second, short stage, which has no pair from the teacher: make_polish.py CORPORA OUT"""

import sys
from itertools import chain
from pathlib import Path
from random import Random

import written_text as written
from make_corpus import write_folder
from pool import gather_pool
from public_text import Corpora, Pair
from sources import gather, is_check, written_pairs
from training_folder import writable_words


def right_pairs(corpora: Corpora) -> dict[str, list[Pair]]:
    """By target style, each source and rewrite that was written, or model-labelled as right."""
    both = written_pairs(gather(corpora))
    pairs = {"ironic": both, "literal": [(ironic, literal) for literal, ironic in both]}
    for row in written.verdicts("labels/rewrites*.tsv", chain.from_iterable(gather_pool(corpora).values())):
        if row.verdict == "R" and not is_check(row.source):
            pairs[row.to].append((row.source, row.rewrite))
    return pairs


def main(corpora: Corpora, out: Path) -> None:
    pairs = {
        to: [pair for pair in part if not written.is_sensitive(" ".join(pair))]
        for to, part in right_pairs(corpora).items()
    }
    write_folder(out, corpora, pairs, {}, writable_words(pairs, least=3), Random(2))


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]))
