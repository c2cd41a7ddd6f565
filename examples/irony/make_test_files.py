"""SIGN and its controls as files for `evaluate`: make_test_files.py CORPORA TEACHER valid|test OUT

For each direction, OUT/STYLE/ gets the distinct sources, the rewrites by people as reference0 and so on,
a person's rewrite of each source, that with its words shuffled, empty lines, and the teacher's rewrites.
"""

import sys
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path
from random import Random

from make_corpus import Answers

from fairseq_irony.evaluation.edit_score import english_bag
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.settings import IRONY


def main(corpora: Path, teacher: Answers, split: str, out: Path) -> None:
    sides = [list(read_lines(corpora / "sign" / f"{split}.literal-ironic.{style}")) for style in IRONY]
    rng = Random(1)
    for to, style in enumerate(IRONY):
        rewrites = defaultdict(list)
        for source, rewrite in zip(sides[1 - to], sides[to], strict=True):
            if english_bag(source) != english_bag(rewrite):
                rewrites[source].append(rewrite)
        people = [rng.choice(lines) for lines in rewrites.values()]
        files = {f"reference{n}": lines for n, lines in enumerate(zip_longest(*rewrites.values(), fillvalue=""))}
        shuffled = tuple(" ".join(rng.sample(line.split(), len(line.split()))) for line in people)
        files |= {
            "source": tuple(rewrites),
            "people": tuple(people),
            "shuffled": shuffled,
            "empty": ("",) * len(people),
        }
        proposals = {source: teacher.proposal(source, style) for source in rewrites}
        files["teacher"] = tuple(found.rewrite if found else source for source, found in proposals.items())
        (out / style).mkdir(parents=True, exist_ok=True)
        for name, lines in files.items():
            (out / style / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Answers(Path(sys.argv[2])), sys.argv[3], Path(sys.argv[4]))
