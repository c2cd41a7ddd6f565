"""What the teacher learns from, and the texts that it then labels: teacher_tables.py CORPORA OUT"""

import sys
from itertools import chain
from pathlib import Path
from random import Random

import written_text
from corpora import Corpora, Row, write

# The most rows to take from each file.
TAGGED = {  # labelled by a hashtag, by the corpus's subject, or as one side of a pair
    "cliche2014/train.ironic": 30_000,
    "semeval2015/train.ironic": 6_000,
    "sign/train.literal-ironic.ironic": 2_500,
    "flute/train.literal-ironic.ironic": 2_500,
    "sarc/train.tsv": 6_000,
    "cliche2014/train.literal": 16_000,
    "sentiment140/train.positive": 5_000,
    "sentiment140/train.negative": 5_000,
    "yelp/train.positive": 6_500,
    "yelp/train.negative": 5_000,
    "sign/train.literal-ironic.literal": 2_500,
    "flute/train.literal-ironic.literal": 1_500,
    "goemotions/train.other": 3_000,
}
TWEETS = ["semeval2018/a/train.tsv", "isarcasmeval/train.tsv"]  # people judged each of these
REPLIES = ["csc/train.tsv", "multipico/train.tsv", "wallace2014/train.tsv"]  # and these
DEBATES = ["iac/train.tsv", "figlang/train.tsv"]
UNLABELLED = ["ghosh2016/train.ironic", "goemotions/train.praise", "goemotions/train.anger"]
TICKETS = ["complaints/train.complaint", "complaints/train.other"]
_LONGEST = 90  # words


def some(rows: list[Row], count: int, rng: Random) -> list[Row]:
    return rng.sample(rows, min(count, len(rows)))


def validation(corpora: Corpora) -> list[Row]:
    """The judged tweets, with a little of every other kind."""
    others = (corpora.validation(name)[:40] for name in TAGGED)
    return [*chain.from_iterable(map(corpora.validation, TWEETS)), *chain.from_iterable(others)]


def main(corpora: Corpora, out: Path) -> None:
    def short(*names: str) -> list[Row]:
        return [row for name in names for row in corpora.training(name) if len(row[0].split()) <= _LONGEST]

    rng = Random(1)
    tagged = [row for name, count in TAGGED.items() for row in some(short(name), count, rng)]
    judged = short(*TWEETS, "isarcasmeval/train.literal-ironic.literal", *REPLIES)
    pairs = [row for pair in written_text.pairs("pairs/*.txt") for row in zip(pair, ("literal", "ironic"), strict=True)]
    sincere = [(text, "literal") for text in written_text.lines("sincere/*.txt") + written_text.lines("polish/*.txt")]

    # First much text with noisy labels, then the little that people judged, with enough of the rest to remember it.
    broad = tagged + judged + short(*DEBATES) + pairs + some(sincere, 6_000, rng)
    judged += short(TWEETS[0]) + some(tagged, 4_000, rng) + some(short(*DEBATES), 2_000, rng)
    judged += some(pairs, 2_000, rng) + some(sincere, 1_000, rng)
    for stage, rows in ("broad", broad), ("judged", judged):
        write(out / stage / "train.tsv", (row for row in rows if corpora.held_out.allows(row[0])))
        write(out / stage / "valid.tsv", validation(corpora))

    names = [*TAGGED, *TWEETS, *REPLIES, *DEBATES, *UNLABELLED, *TICKETS]
    texts = [text for name in names for text, _ in corpora.training(name)[:40_000]]
    texts += [text for text, _ in pairs + sincere if corpora.held_out.allows(text)]
    (out / "texts.txt").write_text("".join(f"{text}\n" for text in dict.fromkeys(texts)), "utf-8")


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]))
