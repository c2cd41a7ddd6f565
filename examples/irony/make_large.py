"""The training folder of a dual_seq2seq that writes with wit: make_large.py CORPORA OUT"""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from random import Random

import written_text as written
from make_polish import right_pairs
from pool import gather_pool
from public_text import Corpora, Pair, sentences_of, some, view
from situations import remarks, situations
from sources import is_check
from training_folder import new_words, only_adds, writable_words, write_pairs

from fairseq_irony.text.edits import diff

MOST_SHARE = 0.03  # of the pairs to ironic that may bring in the same three words
PAIRS = 36_000  # in each direction
IN_PLACE, MOST_NEW_WORDS = 7_000, 3  # pairs to ironic that change the line itself, and how much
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


def is_in_place(pair: Pair) -> bool:
    """Whether it turns an opinion round, understates or overpraises, in a few words."""
    return not only_adds(*map(view, pair)) and 0 < sum(map(str.isalpha, new_words(pair))) <= MOST_NEW_WORDS


def to_ironic(framed: list[Pair], best: list[Pair], right: list[Pair], rng: Random) -> list[Pair]:
    in_place = some(list(filter(is_in_place, best)), IN_PLACE // 2, rng)
    in_place += some(list(filter(is_in_place, right)), IN_PLACE - len(in_place), rng)
    return list(capped(in_place + some(framed, PAIRS - IN_PLACE, rng), rng))


def to_literal(framed: list[Pair], best: list[Pair], right: list[Pair], rng: Random) -> list[Pair]:
    """Most irony needs only a word turned round, so the pairs that need more count twice."""
    pairs = best * 2 + [(rewrite, source) for source, rewrite in some(framed, PAIRS // 20, rng)]
    pairs += some(right, PAIRS - len(pairs), rng)
    return [edited_sentences(pair) if rng.random() < 0.6 else pair for pair in pairs]


def main(corpora: Corpora, out: Path) -> None:
    rng = Random(1)
    texts = [*chain.from_iterable(gather_pool(corpora).values()), *(source for source, _ in written.witty())]
    found = list(situations(texts))
    framed = list(remarks(found + [rarer for rarer in found if rarer.kind != "bad"], rng))
    best, right = best_pairs(corpora), right_pairs(corpora)
    valid = {"ironic": framed, "literal": best["literal"]}
    valid = {to: [pair for pair in part if is_check(pair[0])] for to, part in valid.items()}
    train = {
        "ironic": to_ironic(framed, best["ironic"], right["ironic"], rng),
        "literal": to_literal(framed, best["literal"], right["literal"], rng),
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
