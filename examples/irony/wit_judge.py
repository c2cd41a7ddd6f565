"""Adapters with which the referee judges a dual_seq2seq's remarks and restatements: wit_judge.py CORPORA OUT

The referee itself learned from an editor's flips, and turns down three good remarks in four. It stays as it is, so
that the guard and the default rewriter do too.
"""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from random import Random

import referee_lessons as lessons
import torch
import written_text as written
from make_large import best_pairs
from pool import gather_pool
from public_text import Corpora, Pair
from referee import DEVICE, Referee, answer, tabled, train
from sklearn.metrics import roc_auc_score

from fairseq_irony import pretrained
from fairseq_irony.models.adapters import add_adapters
from fairseq_irony.models.referee import load_referee, save_adapters

RANK = 16
GOOD, MISPLACED, EARLIER = 2_500, 2_000, 2_500  # written pairs in each direction; the other two kinds in all


def misplaced(pairs: list[Pair], rng: Random) -> Iterator[written.Judged]:
    """Remarks behind another line than their own."""
    remarks = [(a, b.removeprefix(a.rstrip(".!"))) for a, b in pairs if b.startswith(a.rstrip(".!")) and a[-1] != "?"]
    for (source, _), (_, remark) in zip(remarks, rng.sample(remarks, len(remarks)), strict=True):
        yield written.Judged(source, source.rstrip(".!") + remark, "ironic", "W")


def is_held_out(row: written.Judged) -> bool:
    return written.checksum(row.source)[0] in "01"  # one line in eight


def check(referee: Referee, rows: list[written.Judged]) -> None:
    for to in ("ironic", "literal"):
        texts, known = tabled(list(lessons.rewrites(row for row in rows if row.to == to)))
        auc = roc_auc_score(known[:, 2] > 0, answer(referee, texts)[:, 2])
        print(f"to {to}: AUC {auc:.3f} on {len(texts)} held-out verdicts")


def main(corpora: Corpora, out: Path) -> None:
    rng, best = Random(1), best_pairs(corpora)
    texts = [*chain.from_iterable(gather_pool(corpora).values()), *(a for part in best.values() for a, _ in part)]
    judged = list(written.verdicts("labels/wit.tsv", texts))
    earlier = [row for row in written.verdicts("labels/rewrites*.tsv", texts) if row.verdict != "W"]

    rows = judged * 2 + rng.sample(earlier, EARLIER) + rng.sample(list(misplaced(best["ironic"], rng)), MISPLACED)
    rows += [written.Judged(*pair, to, "R") for to, part in best.items() for pair in rng.sample(part, GOOD)]
    held_out = list(filter(is_held_out, judged))

    network, tokenizer = load_referee(pretrained.REFEREE)
    add_adapters(network.encoder, RANK)
    referee = Referee(network.to(DEVICE), tokenizer)
    check(referee, held_out)
    taught = tabled(list(lessons.rewrites(row for row in rows if not is_held_out(row))))
    train(referee, *taught, tokens=1_024, rate=1e-3, epochs=1)
    check(referee, held_out)
    save_adapters(out, network)


if __name__ == "__main__":
    torch.manual_seed(1)
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]))
