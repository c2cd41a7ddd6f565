"""The training folder of a dual_seq2seq that writes with wit: make_large.py CORPORA OUT"""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from random import Random

import written_text as written
from pool import gather_pool
from public_text import Corpora, Pair, sentences_of, view
from sources import gather, is_check, written_pairs
from training_folder import new_words, only_adds, writable_words, write_pairs

from fairseq_irony.corpus.pairs import is_minimal
from fairseq_irony.text.edits import diff

MOST_SHARE = 0.008  # of the pairs to ironic that may bring in the same three words
FLIPS = 2_500  # pairs that only turn an opinion round, beside the witty ones
LONGEST = 60  # words and marks


def phrases(pair: Pair) -> set[tuple[str, ...]]:
    """Each three words in a row that a rewrite brings in."""
    runs = ([word for word in edit.words if word[0].isalpha()] for edit in diff(*map(view, pair)))
    return {tuple(run[i : i + 3]) for run in runs for i in range(len(run) - 2)}


def capped(pairs: list[Pair], rng: Random) -> Iterator[Pair]:
    used: Counter[tuple[str, ...]] = Counter()
    for pair in rng.sample(pairs, len(pairs)):
        if all(used[phrase] < MOST_SHARE * len(pairs) for phrase in phrases(pair)):
            used.update(phrases(pair))
            yield pair


def edited_sentences(pair: Pair) -> Pair:
    """Without the sentences that both sides start or end with: to literal, a rewriter gets only the ironic ones."""
    source, rewrite = map(sentences_of, pair)
    for end in 0, -1:
        while min(len(source), len(rewrite)) > 1 and source[end] == rewrite[end]:
            del source[end], rewrite[end]
    return " ".join(source), " ".join(rewrite)


def best_pairs(corpora: Corpora) -> dict[str, list[Pair]]:
    """By target style, the sources and rewrites that were written for wit, or to say what irony means."""
    texts = list(chain.from_iterable(gather_pool(corpora).values()))
    pairs = {"ironic": written.witty(), "literal": written.meant()}
    for row in written.verdicts("public/*.tsv", texts):
        pairs[row.to].append((row.source, row.rewrite))
    return pairs


def plainer_pairs(corpora: Corpora, rng: Random) -> dict[str, list[Pair]]:
    """Those that turn a word round. To literal, that is most of the work."""
    sources = gather(corpora)
    flips = [pair for pair in written_pairs(sources) if is_minimal(pair) and not only_adds(*map(view, pair))]
    in_paragraphs = [pair for text in written.paragraphs() for pair in text if all(pair) and is_minimal(pair)]
    return {
        "ironic": rng.sample(flips, FLIPS),
        "literal": [(ironic, literal) for literal, ironic in sources.plain_irony + in_paragraphs],
    }


def main(corpora: Corpora, out: Path) -> None:
    rng = Random(1)
    best, plainer = best_pairs(corpora), plainer_pairs(corpora, rng)
    recast = [(rewrite, source) for source, rewrite in best["ironic"] if not only_adds(view(source), view(rewrite))]
    valid = {to: [pair for pair in part if is_check(pair[0])] for to, part in best.items()}
    to_literal = best["literal"] * 2 + plainer["literal"] + rng.sample(recast, len(recast) // 3)
    train = {
        "ironic": list(capped(best["ironic"] + plainer["ironic"], rng)),
        "literal": [edited_sentences(pair) if rng.random() < 0.6 else pair for pair in to_literal],
    }
    checked = {text for part in valid.values() for pair in part for text in pair}
    for to, part in train.items():
        usable = (pair for pair in part if corpora.allowed(*pair) and checked.isdisjoint(pair))
        usable = (pair for pair in usable if new_words(pair) or to == "literal")
        train[to] = [varied(pair, rng) for pair in usable if max(map(len, map(view, pair))) <= LONGEST]

    write_pairs(out, "train", train)
    write_pairs(out, "valid", valid)
    (out / "writable.txt").write_text("\n".join(sorted(writable_words(train, least=1, common=True))), "utf-8")
    print({to: len(part) for to, part in train.items()})


def varied(pair: Pair, rng: Random) -> Pair:
    """People often leave out the last full stop. A remark that follows needs one all the same."""
    source, rewrite = pair
    if source.endswith(".") and rng.random() < 0.2:
        return source.rstrip("."), rewrite.rstrip(".")
    return pair


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]))
