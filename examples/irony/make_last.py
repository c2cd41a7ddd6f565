"""The editor's last training folder, from the better pairs and a teacher's rewrites: make_last.py CORPORA REWRITES OUT

REWRITES is gzipped JSON lines with `to`, `source`, `rewrite` and `log_probability`, in the teacher's view of a line.
"""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import written_text as written
from make_large import best_pairs, capped, edited_sentences
from make_polish import right_pairs
from public_text import Corpora, Pair, restyle, view
from sources import gather, is_check
from training_folder import Pairs, new_words, only_adds, writable_words, write_lines, write_pairs

from fairseq_irony.corpus.pairs import is_minimal
from fairseq_irony.decoding.referee import bundled_referee
from fairseq_irony.text.settings import IRONY

LEAST_LOG_PROBABILITY = -3
RIGHT, HOPELESS = 0.45, 0.05  # the referee's P(right) from which a rewrite is taught, and below which a line stays
MOST_NEW_WORDS = {"ironic": 3, "literal": 5}  # the editor's small decoder garbles a longer remark
_TYPED = {"url": "site.com", "*": "&"}  # for the teacher's stand-ins


def taught(path: Path, to: str) -> Iterator[Pair]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            if row["to"] == to and row["log_probability"] > LEAST_LOG_PROBABILITY:
                source, rewrite = (" ".join(_TYPED.get(w, w) for w in row[k].split()) for k in ("source", "rewrite"))
                if rewrite and source != rewrite and not written.is_sensitive(f"{source} {rewrite}"):
                    yield source, rewrite


def vetted(pairs: list[Pair], to: str, rng: Random) -> list[Pair]:
    """The right rewrites, with few that only add a stock remark, and some lines that have none, left as they are."""
    opinions = bundled_referee("cpu").vet(pairs, to)
    judged = list(zip(pairs, opinions, strict=True))
    right = [pair for pair, opinion in judged if opinion.right >= RIGHT and opinion.keeps_facts >= 0.8]
    right = [pair for pair in right if not only_adds(*map(view, pair)) or rng.random() < 0.25]
    hopeless = [(source, source) for (source, _), opinion in judged if opinion.right < HOPELESS]
    return right + rng.sample(hopeless, min(len(hopeless), len(right) // 8))


def is_akin(source: list[str], rewrite: list[str]) -> bool:
    """Some pairs are two quite different sentences for one place in a paragraph."""
    return len(source) <= 5 or len(set(source) & set(rewrite)) >= len(set(source)) / 3


def restyled(pair: Pair, rng: Random) -> Pair:
    source, rewrite = restyle(pair, rng)
    return source, rewrite


def main(corpora: Corpora, rewrites: Path, out: Path) -> None:
    rng, best, right = Random(1), best_pairs(corpora), right_pairs(corpora)
    pairs: Pairs = {}
    for to in IRONY:
        short = [pair for pair in best[to] if sum(map(str.isalpha, new_words(pair))) <= MOST_NEW_WORDS[to]]
        plainer = [pair for pair in right[to] if not only_adds(*map(view, pair)) or rng.random() < 0.5]
        pairs[to] = vetted(list(taught(rewrites, to)), to, rng) + plainer + list(capped(short, rng)) * 3
    # Real tweets show how people turn a line round.
    pairs["ironic"] += gather(corpora).rough + [pair[::-1] for pair in best["literal"] if is_minimal(pair)]
    pairs["literal"] = [edited_sentences(pair) if rng.random() < 0.6 else pair for pair in pairs["literal"]]

    writable = writable_words(pairs, least=3)
    for to, part in pairs.items():
        usable = (pair for pair in part if writable.issuperset(new_words(pair)) and not is_check(pair[0]))
        usable = (pair for pair in usable if corpora.allowed(*pair) and is_akin(*map(view, pair)))
        pairs[to] = [pair if only_adds(*map(view, pair)) else restyled(pair, rng) for pair in usable]
    write_pairs(out, "train", pairs)
    valid = [pair for pair in corpora.pairs("sign/valid.literal-ironic") if is_minimal(pair)]
    write_pairs(out, "valid", {"ironic": valid, "literal": [pair[::-1] for pair in valid]})
    write_lines(out / "writable.txt", sorted(writable))
    print({to: len(part) for to, part in pairs.items()}, len(writable), "words")


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3]))
