"""Count the verdicts on 100 rewrites in each direction: reading.py CORPORA valid|test [MODEL]

The lines are drawn from held-out text of several kinds, and the first 100 that change count. A rewrite that has no
verdict in written/labels/reading.tsv is printed, to be read.
"""

import sys
from collections import Counter
from pathlib import Path
from random import Random

import written_text as written
from held_out import HeldOut

from fairseq_irony import Rewriter
from fairseq_irony.text.english import detokenised

EACH, READ = 80, 100


def mixed(data: HeldOut, to: str) -> list[str]:
    if to == "ironic":
        reviews = list(map(detokenised, data.public("yelp", "negative")))
        kinds = [data.written("complaints"), reviews, data.public("complaints", "complaint"), data.sign("literal")]
    else:
        paragraphs = [" ".join(sentences) for sentences, _ in data.paragraphs()]
        kinds = [data.written("ironic"), paragraphs, data.public("isarcasmeval", "ironic"), data.sign("ironic")]
    rng = Random(1)
    lines = [line for kind in [*kinds, data.written("others")] for line in rng.sample(kind, min(EACH, len(kind)))]
    return rng.sample(lines, len(lines))


def main(corpora: str, split: str, model: str | None = None) -> None:
    rewriter, data = Rewriter.load(model), HeldOut(Path(corpora), split)
    for to in rewriter.styles:
        lines = mixed(data, to)
        known = {(row.source, row.rewrite): row.verdict for row in written.verdicts("labels/reading.tsv", lines)}
        made = [pair for pair in zip(lines, rewriter.rewrite(lines, to), strict=True) if pair[0] != pair[1]][:READ]
        for source, rewrite in made:
            if (source, rewrite) not in known:
                print(f"{to}\t{source}\t{rewrite}")
        print(f"to {to}:", dict(Counter(known.get(pair, "unread") for pair in made)), file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
