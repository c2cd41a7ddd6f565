"""Write what the referees learn from, and what they are checked on, in RUN/referee: make_referee_lessons.py RUN

RUN holds corpora/, draft.pt and detected.jsonl.
"""

import json
import sys
from itertools import chain
from pathlib import Path
from random import Random

import referee_lessons as lessons
import written_text as written
from make_lessons import write_rows
from pool import gather_pool
from public_text import Corpora
from sources import gather, is_check, written_pairs

from fairseq_irony import Rewriter
from fairseq_irony.corpus.copies import key
from fairseq_irony.io.lines import read_lines


def main(run: Path) -> None:
    rng, corpora, out = Random(1), Corpora(run / "corpora"), run / "referee"
    pool, sources = gather_pool(corpora), gather(corpora)
    texts = list(chain.from_iterable(pool.values()))
    by_key = {key(row["text"]): row["ironic"] for row in map(json.loads, read_lines(run / "detected.jsonl"))}
    detected = {text: by_key[text_key] for text in texts if (text_key := key(text)) in by_key}

    labels = dict(line.split("\t") for line in written.lines("labels/limits.tsv"))
    labelled = [(text, labels[name] != "harmless") for text in texts if (name := written.checksum(text)) in labels]
    labelled = list(dict.fromkeys(labelled))
    judged = list(written.verdicts("labels/rewrites*.tsv", texts))
    right = [
        written.Judged(a, b, "ironic", "R") if rng.random() < 0.5 else written.Judged(b, a, "literal", "R")
        for a, b in written_pairs(sources)
        if not is_check(a) and not is_check(b)
    ]
    taught = [
        *lessons.limits(pool, [row for row in labelled if not is_check(row[0])], rng),
        *lessons.irony(pool, sources, detected, rng),
        *lessons.rewrites([row for row in judged if not is_check(row.source)] * 2 + right),
        *lessons.rewrites(lessons.reversed_warnings(Rewriter.load(run / "draft.pt"))),
    ]
    checks = [lessons.lesson(text, off_limits=float(answer)) for text, answer in labelled if is_check(text)]
    checks += lessons.rewrites(row for row in judged if is_check(row.source))

    out.mkdir(exist_ok=True)
    write_rows(out / "lessons.jsonl", (row for row in taught if corpora.allowed(" ".join(row.sentences))))
    write_rows(out / "checks.jsonl", checks)
    print(f"{len(taught):,} lessons")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
