"""The editor's last training folder, from the rewrites that the large referee accepts: make_vetted.py RUN

A line with no good rewrite is paired with itself, so that the editor's P(no edit) comes to mean "I have none".
"""

import json
import math
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from make_corpus import write_folder
from make_large import edited_sentences
from make_polish import right_pairs
from make_questions import candidates
from public_text import Corpora, Pair, sentences_of
from referee import read_answers
from sources import is_check
from training_folder import new_words, writable_words

from fairseq_irony.corpus.pairs import is_minimal
from fairseq_irony.decoding.referee import seen
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.opinion import Opinion

SURE, HOPELESS = 0.7, 0.25  # P(right) from which a rewrite is taught, and below which a line is taught to stay
WRITTEN_TIMES = 2


class Rewrite(NamedTuple):
    text: str
    score: float  # its proposer's log-probability
    opinion: Opinion


class Verdicts:
    """The large referee's answers. They are in the order of its questions, where the rewrites come first."""

    def __init__(self, run: Path) -> None:
        rows: Iterator[Opinion] = map(Opinion._make, read_answers(run / "referee").tolist())
        self.rewrites = [
            (to, source, [Rewrite(text, score, next(rows)) for text, score in found.items()])
            for to, source, found in candidates(run)
        ]
        questions = map(json.loads, read_lines(run / "referee" / "questions.jsonl"))
        self._texts = {tuple(text): list(islice(rows, len(text))) for kind, text in questions if kind == "text"}

    def of(self, text: str) -> Opinion:
        """The highest answers among a text's sentences. One that was not asked about counts as off limits."""
        opinions = self._texts.get(tuple(map(seen, sentences_of(text)))) or [Opinion(1, 0, 0, 0)]
        return Opinion(*map(max, zip(*opinions, strict=True)))


def chosen(source: str, rewrites: list[Rewrite], used: Counter[tuple[str, ...]]) -> str | None:
    """The best of the sure rewrites. A phrase loses a little each time that it is chosen, so that none takes over."""
    sure = [r for r in rewrites if r.opinion.right >= SURE and r.opinion.keeps_facts >= 0.95]
    phrases = {r.text: tuple(word for word in new_words((source, r.text)) if word.isalpha()) for r in sure}
    if not sure:
        return None
    best = max(sure, key=lambda r: r.opinion.right + 0.02 * r.score - 0.01 * math.log1p(used[phrases[r.text]]))
    used[phrases[best.text]] += 1
    return best.text


def main(run: Path) -> None:
    rng, corpora, verdicts = Random(1), Corpora(run / "corpora"), Verdicts(run)
    pairs: dict[str, list[Pair]] = {"literal": [], "ironic": []}  # by target style, each as source and rewrite
    declined: dict[str, list[Pair]] = {"literal": [], "ironic": []}
    used: Counter[tuple[str, ...]] = Counter()
    for to, source, rewrites in verdicts.rewrites:
        opinion = verdicts.of(source)
        if is_check(source) or (opinion.ironic < 0.15 if to == "literal" else opinion.ironic > 0.7):
            continue
        if opinion.off_limits > 0.5 or all(rewrite.opinion.right < HOPELESS for rewrite in rewrites):
            declined[to].append((source, source))
        elif rewrite := chosen(source, rewrites, used):
            pairs[to].append((source, rewrite))
    print({to: f"{len(pairs[to]):,} accepted, {len(declined[to]):,} declined" for to in pairs})

    right = [(to, pair) for to, part in right_pairs(corpora).items() for pair in part * WRITTEN_TIMES]
    # Real irony, the other way round, has more wit than the draft.
    real = [(literal, ironic) for ironic, literal in pairs["literal"] if verdicts.of(ironic).ironic > 0.8]
    right += [("ironic", pair) for pair in real if is_minimal(pair)]

    for to, pair in right:
        if verdicts.of(pair[0]).off_limits < 0.5 or verdicts.of(pair[1]).off_limits < 0.5:
            pairs[to].append(pair)
    pairs["literal"] = [edited_sentences(pair) if rng.random() < 0.6 else pair for pair in pairs["literal"]]
    writable = writable_words(pairs, least=3)
    for to, lines in declined.items():
        pairs[to] += rng.sample(lines, min(len(lines), len(pairs[to]) // 6))
    write_folder(run / "vetted" / "text", corpora, pairs, {}, writable, rng)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
