"""Write what the teacher learns from, and the lines that it is then asked about: make_lessons.py CORPORA OUT"""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Any

from public_text import Corpora, restyle, view
from sources import gather

from fairseq_irony.text import words

_STAND_INS = {words.USER: "@user", words.URL: "url", words.HASHTAG: "#tag", words.NUMBER: "5"}
_is_spellable = re.compile(r"""[a-z'.,!?:;"()-]+""").fullmatch


def shown(text: str) -> str:
    """The student's view of a line, word for word, in characters that T5 can spell."""
    return " ".join(form if _is_spellable(form) else _STAND_INS.get(form, "*") for form in view(text))


def main(corpora: Corpora, out: Path) -> None:
    rng, sources = Random(1), gather(corpora)
    both = sources.plain_irony + sources.other_irony
    lessons = []
    for _ in range(3):  # epochs, each with other punctuation
        for pairs, styles in (both, ("literal", "ironic")), (sources.rough, ("ironic",)):
            for literal, ironic in (map(shown, restyle(pair, rng)) for pair in pairs):
                sides = {"ironic": (literal, ironic), "literal": (ironic, literal)}
                lessons += [(style, *sides[style]) for style in styles if literal != ironic]
    for _ in range(2):
        yes = [ironic for _, ironic in sources.plain_irony]
        no = [*sources.sincere, *(literal for literal, _ in rng.sample(both, 5_000))]
        no += rng.sample(sources.others, 12_000) + rng.sample(sources.complaints, 3_000)
        for answer, lines in ("yes", yes), ("no", no):
            lessons += [("judge", shown(restyle([line], rng)[0]), answer) for line in lines]

    # The held-out lines are asked only so that the teacher can be scored.
    held_out = [pair for split in ("valid", "test") for pair in corpora.pairs(f"sign/{split}.literal-ironic")]
    held_out += corpora.pairs("isarcasmeval/test.literal-ironic")
    first = [("ironic", literal) for literal, _ in held_out] + [("literal", ironic) for _, ironic in held_out]
    questions = [("literal", line) for line in sources.ironic] + [("ironic", line) for line in sources.complaints]
    questions += [("judge", line) for line in [*sources.others, *(ironic for _, ironic in both)]]
    rng.shuffle(questions)

    out.mkdir(parents=True, exist_ok=True)
    write_rows(out / "lessons.jsonl", lessons)
    write_rows(out / "questions.jsonl", dict.fromkeys((task, shown(line)) for task, line in first + questions))
    print({name: len(part) for name, part in vars(sources).items()}, len(lessons), "lessons")


def write_rows(path: Path, rows: Iterable[Any]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]))
