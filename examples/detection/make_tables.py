"""The tables of each benchmark, and the mixes that the bundled detectors learn from: make_tables.py CORPORA OUT"""

import shutil
import sys
from pathlib import Path
from random import Random
from zlib import crc32

from corpora import Corpora, Row, read, write

from fairseq_irony.corpus.copies import key
from fairseq_irony.text.english import detokenised

BENCHMARKS = ["semeval2018/a", "semeval2018/b", "riloff", "sarc", "semeval2015", "isarcasmeval"]

# The rows to take from each file: for RCNN-RoBERTa, for text_cnn, and for validation.
BROAD = {  # labelled by a hashtag, by the corpus's subject, or as one side of a pair
    "cliche2014/train.ironic": (11_000, 30_000, 100),
    "semeval2015/train.ironic": (3_500, 6_000, 0),
    "sign/train.literal-ironic.ironic": (1_200, 2_500, 30),
    "flute/train.literal-ironic.ironic": (800, 2_500, 20),
    "sarc/train.tsv": (2_000, 6_000, 0),
    "cliche2014/train.literal": (6_500, 25_000, 80),
    "sentiment140/train.positive": (2_000, 8_000, 30),
    "sentiment140/train.negative": (1_500, 8_000, 30),
    "yelp/train.positive": (1_800, 10_000, 50),
    "yelp/train.negative": (1_200, 8_000, 50),
    "sign/train.literal-ironic.literal": (1_200, 4_000, 20),
    "flute/train.literal-ironic.literal": (800, 2_500, 20),
}
JUDGED = ["semeval2018/a/train.tsv", "isarcasmeval/train.tsv"]  # people judged each of these tweets
REPHRASED = "isarcasmeval/train.literal-ironic.literal"
REPLAYED = 3_000  # broad rows in the second stage, so that it does not forget sincere praise
SINCERE = 1_800


def tidied(rows: list[Row]) -> list[Row]:
    """Yelp as it was typed, or the spaces before its punctuation would mark a line as sincere."""
    return [(detokenised(text).replace("_num_", "5"), label) for text, label in rows]


def split(corpora: Corpora, name: str, rng: Random, tidy: bool = True) -> tuple[list[Row], list[Row]]:
    """Distinct training rows and validation rows, shuffled. A text falls on one side whichever corpus has it."""
    rows = corpora.training(name)
    if tidy and name.startswith("yelp"):
        rows = tidied(rows)
    distinct = {key(text): (text, label if label == "ironic" else "literal") for text, label in rows}
    parts: tuple[list[Row], list[Row]] = [], []
    for text_key in rng.sample(list(distinct), len(distinct)):
        parts[crc32(text_key.encode()) % 10 == 0].append(distinct[text_key])
    return parts


def sincere(corpora: Corpora, judged: list[Row]) -> list[Row]:
    """Reviews, half of them as tokenised, beside as many earlier rows. Without them, one review in nine is flagged."""
    rng = Random(2)
    reviews = [row for name in BROAD if name.startswith("yelp") for row in split(corpora, name, rng, tidy=False)[0]]
    rows = rng.sample(reviews, SINCERE)
    return tidied(rows[::2]) + rows[1::2] + rng.sample(judged, SINCERE)


def main(corpora: Corpora, out: Path) -> None:
    for name in BENCHMARKS:
        write(out / name / "train.tsv", corpora.training(f"{name}/train.tsv"))
        for path in (corpora.folder / name).glob("test*.tsv"):
            shutil.copy(path, out / name)
    for part in "valid", "test":
        lines = [text for path in sorted(corpora.folder.glob(f"yelp/{part}.*")) for text, _ in read(path)]
        write(out / "yelp" / f"{part}.tsv", ((text, "literal") for text in lines))

    rng = Random(1)
    parts = {name: split(corpora, name, rng) for name in [*BROAD, *JUDGED, REPHRASED]}
    judged = [row for name in [*JUDGED, REPHRASED] for row in parts[name][0]]
    valid = [row for name in JUDGED for row in parts[name][1]]
    valid += [row for name, counts in BROAD.items() for row in parts[name][1][: counts[2]]]
    for column, model in enumerate(["detector", "small"]):
        broad = [row for name, counts in BROAD.items() for row in parts[name][0][: counts[column]]]
        stages = {"broad": broad + judged, "judged": judged + rng.sample(broad, REPLAYED)}
        if model == "small":
            stages["judged"] += parts[JUDGED[0]][0]
        else:
            stages["sincere"] = sincere(corpora, stages["judged"])
        for stage, rows in stages.items():
            write(out / model / stage / "train.tsv", rows)
            write(out / model / stage / "valid.tsv", valid)
            print(f"{model}, {stage}: {len(rows):,} rows, {sum(label == 'ironic' for _, label in rows):,} ironic")
    for name in JUDGED:
        write(out / "detector" / f"valid_{name.split('/')[0]}.tsv", parts[name][1])


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]))
