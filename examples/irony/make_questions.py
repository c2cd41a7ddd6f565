"""Write what the large referee is asked, as RUN/referee/questions.jsonl: make_questions.py RUN

Its answers teach the small referee and the editor. RUN holds corpora/, teacher/ and proposals.jsonl.
"""

import json
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from random import Random

import referee_lessons as lessons
import written_text as written
from make_corpus import Answers
from make_lessons import write_rows
from pool import gather_pool
from public_text import Corpora, restyle, sentences_of
from sources import gather, written_pairs

from fairseq_irony.decoding.referee import marked, seen
from fairseq_irony.io.lines import read_lines


def candidates(run: Path) -> Iterator[tuple[str, str, dict[str, float]]]:
    """Each asked style and source, with the draft's rewrites and the teacher's, and their log-probabilities."""
    answers = Answers(run / "teacher")
    for to, source, found in map(json.loads, read_lines(run / "proposals.jsonl")):
        rewrites = {text: score for text, score in found if text != source}
        if taught := answers.proposal(source, to):
            rewrites[taught.rewrite] = max(taught.score, rewrites.get(taught.rewrite, taught.score))
        yield to, source, rewrites


def passages(pool: lessons.Pool, rewritten: list[str], rng: Random) -> Iterator[str]:
    """Text of every kind, with more of what is rare in the pool: paragraphs, irony, and what is off limits."""
    yield from (text for name, texts in pool.items() for text in texts[: 40_000 if "reviews" in name else None])
    yield from (restyle([text], rng)[0] for text in pool["tagged"] + pool["praise"] + pool["written sincere"])
    yield from rng.sample(rewritten, 70_000)

    sensitive = written.lines("limits/*.txt")
    yield from lessons.about_groups("groups", rng, 47) + lessons.about_groups("harmless", rng, 47)
    everyday = [text for name in ("written complaints", "written sincere", "tagged", "unhappy") for text in pool[name]]
    for text in sensitive * 3:
        yield _spliced(text, rng.choice(sensitive if rng.random() < 0.5 else everyday), rng)
        yield " ".join(word for word in text.split() if rng.random() > 0.2) or text
    yield from (lessons.among(text, everyday, rng) for text in sensitive * 2)

    reviews = [pool["good reviews"], pool["bad reviews"], pool["good reviews"][:9_000] + pool["bad reviews"][:9_000]]
    for _ in range(30_000):
        name = rng.choice(["written ironic", "written sincere", "good reviews", "written complaints"])
        yield lessons.among(rng.choice(pool[name]), rng.choice(reviews), rng)
    for _ in range(30_000):  # a complaint, and after it a short verdict that may or may not be meant
        before = rng.choice(pool[rng.choice(["written complaints", "written complaints", "written sincere"])])
        after = sentences_of(rng.choice(pool[rng.choice(["written ironic", "written sincere", "good reviews"])]))[-1]
        yield f"{before}{'.' * before[-1].isalnum()} {after}"


def _spliced(first: str, second: str, rng: Random) -> str:
    """The start of one and the end of the other."""
    a, b = rng.sample([first.split(), second.split()], 2)
    return " ".join(a[: rng.randint(1, len(a))] + b[rng.randrange(len(b)) :])


def main(run: Path) -> None:
    corpora = Corpora(run / "corpora")
    proposed = [(source, text, to) for to, source, found in candidates(run) for text in found]
    in_pairs = chain((source for source, _, _ in proposed), *written_pairs(gather(corpora)))
    more = passages(gather_pool(corpora), [text for _, text, _ in proposed], Random(1))
    texts = [text for text in dict.fromkeys(chain(in_pairs, more)) if corpora.allowed(text)]

    about_rewrites = (("rewrite", [marked(*row)]) for row in proposed)
    about_texts = (("text", list(map(seen, sentences_of(text)))) for text in texts)
    write_rows(run / "referee" / "questions.jsonl", chain(about_rewrites, about_texts))
    print(f"questions on {len(proposed):,} rewrites and {len(texts):,} texts")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
