"""The folder for the student's last, short stage: make_polish.py CORPORA WRITABLE OUT

It has no pair from the teacher, and many more sincere lines, whose praise the student still takes for irony.
"""

import sys
from pathlib import Path
from random import Random

import written_text as written
from make_corpus import write_folder
from public_text import Corpora
from sources import gather


def main(corpora: Corpora, writable: Path, out: Path) -> None:
    rng, sources = Random(2), gather(corpora)
    tweets = sources.vetted + sources.rough
    pairs = {
        "ironic": tweets + rng.sample(sources.plain_irony + sources.other_irony, 7_000),
        "literal": [(ironic, literal) for literal, ironic in sources.vetted + rng.sample(sources.plain_irony, 9_600)],
    }
    reviews = corpora.lines("yelp/train.positive", "yelp/train.negative")
    literal = [*written.lines("polish/*.txt"), *rng.sample(sources.sincere, 1_200), *rng.sample(reviews, 1_000)]
    literal += rng.sample(corpora.lines("sentiment140/train.positive"), 800) + rng.sample(sources.complaints, 400)
    literal += [rewrite for _, rewrite in rng.sample(pairs["literal"], 800)]
    kept = {"literal": literal, "ironic": [ironic for _, ironic in sources.plain_irony[::2]]}
    write_folder(out, corpora, pairs, kept, set(writable.read_text("utf-8").split()), rng)


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3]))
