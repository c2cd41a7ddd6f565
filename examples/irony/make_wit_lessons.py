"""What the referee learns of wit, and the text on which it must not change: make_wit_lessons.py CORPORA OUT"""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from random import Random

import referee_lessons as lessons
import written_text as written
from make_large import best_pairs
from make_lessons import write_rows
from pool import gather_pool
from public_text import Corpora, Pair, restyle, sentences_of
from sources import is_check

from fairseq_irony.decoding.referee import seen

FROM_EACH_SOURCE = 1_500  # texts of the pool on which the referee's own answers are its lesson


def misplaced(pairs: list[Pair], rng: Random) -> Iterator[written.Judged]:
    """Remarks behind another line than their own."""
    remarks = [(a, b.removeprefix(a.rstrip(".!"))) for a, b in pairs if b.startswith(a.rstrip(".!")) and a[-1] != "?"]
    for (source, _), (_, remark) in zip(remarks, rng.sample(remarks, len(remarks)), strict=True):
        yield written.Judged(source, source.rstrip(".!") + remark, "ironic", "W")


def main(corpora: Corpora, out: Path) -> None:
    rng, pool = Random(1), gather_pool(corpora)
    best = {to: [pair for pair in part if not is_check(pair[0])] for to, part in best_pairs(corpora).items()}
    texts = [*chain.from_iterable(pool.values()), *chain.from_iterable(written.witty() + written.meant())]
    judged = list(written.verdicts("labels/large*.tsv", texts))
    earlier = [row for row in written.verdicts("labels/rewrites*.tsv", texts) if not is_check(row.source)]

    rewrites = [row for row in judged if not is_check(row.source)] * 2 + rng.sample(earlier, 12_000)
    rewrites += [
        written.Judged(*pair, to, "R") for to, part in best.items() for pair in rng.sample(part, len(part) // 3)
    ]
    rewrites += rng.sample(list(misplaced(best["ironic"], rng)), 3_000)
    # Mock complaints about good news read as sincere without their writer, so they teach nothing of irony.
    evident = [pair for name in ("work", "reviews", "life", "tickets", "framed") for pair in written.witty(name)]
    evident = rng.sample(evident, 5_000) + [(literal, ironic) for ironic, literal in best["literal"]]
    taught = [*lessons.rewrites(rewrites), *lessons.both_sides_of(evident, rng)]
    taught += [lessons.lesson(text, ironic=0) for text in rng.sample(pool["written sincere"] + pool["praise"], 4_000)]

    kept = [text for part in pool.values() for text in rng.sample(part, FROM_EACH_SOURCE) if len(text) < 400]
    kept += [restyle([text], rng)[0] for text in written.lines("limits/*.txt")] + lessons.about_groups(
        "groups", rng, 10
    )

    out.mkdir(parents=True, exist_ok=True)
    write_rows(out / "wit.jsonl", (row for row in taught if corpora.allowed(" ".join(row.sentences))))
    write_rows(out / "kept.jsonl", (list(map(seen, sentences_of(text))) for text in kept))
    write_rows(out / "checks.jsonl", lessons.rewrites(row for row in judged if is_check(row.source)))
    print(f"{len(taught):,} lessons, and {len(kept):,} texts to hold on to")


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]))
