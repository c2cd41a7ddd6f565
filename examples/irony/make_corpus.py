"""The student's training folder, from the sources and the teacher's answers: make_corpus.py CORPORA TEACHER OUT"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from make_lessons import shown
from public_text import Corpora, Pair, restyle, some, view
from sources import gather
from training_folder import new_words, only_adds, writable_words, write_lines

from fairseq_irony.corpus.pairs import is_minimal
from fairseq_irony.text import english, words
from fairseq_irony.text.edits import Edit, diff, permitted
from fairseq_irony.text.settings import IRONY
from fairseq_irony.text.splice import splice

WRITTEN_TIMES = 3  # a pair that was written or vetted counts so many times as one from the teacher
_is_remark = re.compile(r"(awesome|great|lovely|yay|perfect|wonderful|fantastic|just what|can't wait|thanks)\b").match


class Proposal(NamedTuple):
    source: str
    rewrite: str
    score: float  # the teacher's log-probability
    irony_before: float
    irony_after: float
    only_adds: bool  # it puts a remark in front or behind, and flips nothing


class Answers:
    def __init__(self, folder: Path) -> None:
        rows = [json.loads(line) for path in sorted(folder.glob("answers.*.jsonl")) for line in path.open()]
        self._irony = {text: p for _, text, p, _ in rows}
        self._rewrites = {(task, text): found[0] for task, text, _, found in rows if found}

    def irony(self, text: str) -> float | None:
        return self._irony.get(shown(text))

    def proposal(self, text: str, to: str) -> Proposal | None:
        """The teacher's edits, made in the line as it was typed."""
        if not (found := self._rewrites.get((to, seen := shown(text)))):
            return None
        line = words.split(text, english=True)
        edits = diff(seen.split(), found[0].split())
        if not edits or permitted(edits, [word.protected for word in line]) != edits:
            return None
        last = edits[-1]
        if last.start == len(line) and line[-1].form[0].isalpha() and _is_remark(" ".join(last.words)):
            edits[-1] = Edit(last.start, last.end, (".", *last.words))
        rewrite = splice(text, line, english.fit(text, line, edits))
        return Proposal(text, rewrite, found[1], self._irony[seen], found[2], only_adds(view(text), view(rewrite)))

    def proposals(self, texts: Iterable[str], to: str) -> Iterator[Proposal]:
        found = (self.proposal(text, to) for text in texts)
        return (proposal for proposal in found if proposal and is_minimal((proposal.source, proposal.rewrite)))


def main(corpora: Corpora, answers: Answers, out: Path) -> None:
    rng, sources = Random(1), gather(corpora)

    # The teacher must be sure of its rewrite, or else find it ironic. Remarks alone would crowd out the flips.
    ironised = [
        p
        for p in answers.proposals(sources.complaints, "ironic")
        if p.irony_before < 0.5 and p.score > (-3 if p.irony_after > 0.5 else -1.2)
        if not p.only_adds or (p.irony_after > 0.5 and rng.random() < 0.5)
    ]
    explained = [
        p
        for p in answers.proposals(sources.ironic, "literal")
        if p.irony_after < 0.5 and p.score > (-2.5 if p.irony_before > 0.3 else -0.4)
    ]
    real = [p for p in explained if p.irony_before > 0.5]
    made = [p for p in ironised if p.irony_after > 0.9 and p.score > -1.5]
    # Only a line that shows its irony may teach the way back, or the student would undo sincere praise.
    evident = sources.plain_irony + [pair for pair in sources.other_irony if (answers.irony(pair[1]) or 0) > 0.5]
    pairs = {  # by target style, each as source and rewrite
        "ironic": (sources.plain_irony + sources.other_irony + sources.rough) * WRITTEN_TIMES
        + [(p.source, p.rewrite) for p in ironised]
        + [(p.rewrite, p.source) for p in real],
        "literal": [(ironic, literal) for literal, ironic in evident] * WRITTEN_TIMES
        + [(p.source, p.rewrite) for p in explained] * 2
        + [(p.rewrite, p.source) for p in made],
    }
    writable = writable_words(pairs, least=3)

    # The lines to leave alone. Sincere praise is the hard case, since it uses the words of irony.
    literal = [line for line in sources.others if (answers.irony(line) or 0) < 0.7] + sources.sincere * 6
    literal += some(sources.complaints, 15_000, rng)
    literal += some([rewrite for _, rewrite in pairs["literal"]], 25_000, rng)
    ironic = [line for line in sources.ironic if (answers.irony(line) or 0) > 0.5]
    ironic += [pair[1] for pair in evident] + [p.rewrite for p in made]

    write_folder(out, corpora, pairs, {"literal": literal, "ironic": ironic}, writable, rng)
    print(f"from the teacher: {len(ironised):,} to ironic, {len(explained):,} to literal; {len(writable):,} words")


def write_folder(
    out: Path,
    corpora: Corpora,
    pairs: dict[str, list[Pair]],
    kept: dict[str, list[str]],
    writable: set[str],
    rng: Random,
) -> None:
    """`pairs` and the lines to leave alone are by target style."""
    out.mkdir(parents=True, exist_ok=True)
    write_lines(out / "writable.txt", sorted(writable))
    valid = [pair for pair in corpora.pairs("sign/valid.literal-ironic") if is_minimal(pair)]
    for side, style in enumerate(IRONY):
        other, lines = IRONY[1 - side], kept.get(style, [])
        usable = [pair for pair in pairs[style] if writable.issuperset(new_words(pair)) and corpora.allowed(pair[1])]
        # A remark needs its full stop.
        styled = [pair if len({*pair}) > 1 and only_adds(*map(view, pair)) else restyle(pair, rng) for pair in usable]
        write_lines(out / f"train.{other}-{style}.{other}", (source for source, _ in styled))
        write_lines(out / f"train.{other}-{style}.{style}", (rewrite for _, rewrite in styled))
        if lines:
            write_lines(out / f"train.{style}", (restyle([line], rng)[0] for line in lines if corpora.allowed(line)))
        write_lines(out / f"valid.literal-ironic.{style}", (pair[side] for pair in valid))
        print(f"to {style}: {len(styled):,} pairs, and {len(lines):,} lines to leave alone")


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Answers(Path(sys.argv[2])), Path(sys.argv[3]))
