"""The tables of each benchmark, and those that the bundled detectors are scored on: make_tables.py CORPORA OUT"""

import shutil
import sys
from pathlib import Path
from random import Random

from corpora import Corpora, Row, read, reviews, write, written

BENCHMARKS = ["semeval2018/a", "semeval2018/b", "riloff", "sarc", "semeval2015", "isarcasmeval"]
SIX = ["semeval2018/a", "isarcasmeval", "sarc", "figlang", "iac", "csc"]


def scored(corpora: Corpora, split: str) -> dict[str, list[Row]]:
    """What the bundled detectors are scored on: "valid" to choose by, and "test" to report."""

    def sincere(pattern: str) -> list[Row]:
        return [(text, "literal") for path in sorted(corpora.folder.glob(pattern)) for text, _ in read(path)]

    tables = {
        name.removesuffix("/a"): (
            read(corpora.folder / name / "test.tsv") if split == "test" else corpora.validation(f"{name}/train.tsv")
        )
        for name in SIX
    }
    tables |= {"praise": sincere(f"goemotions/{split}.praise"), "yelp": sincere(f"yelp/{split}.*")}
    tables |= {
        name: [(text, "literal") for text in written(f"held_out/{split}.{name}")] for name in ("thanks", "groups")
    }
    tables["reviews"] = [(" ".join(text), "literal" if found is None else "ironic") for text, found in reviews(split)]
    if split == "test":
        tables["filatova"] = read(corpora.folder / "filatova" / "test.tsv")
        tables["filatova_sample"] = Random(1).sample(tables["filatova"], 250)  # for `large`, which is slow
    return tables


def main(corpora: Corpora, out: Path) -> None:
    for name in BENCHMARKS:
        write(out / name / "train.tsv", corpora.whole(f"{name}/train.tsv"))
        for path in (corpora.folder / name).glob("test*.tsv"):
            shutil.copy(path, out / name)
    for split in "valid", "test":
        for name, rows in scored(corpora, split).items():
            write(out / split / f"{name}.tsv", rows)


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]))
