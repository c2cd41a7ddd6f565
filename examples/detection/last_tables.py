"""The tables of the bundled detectors' last stages: last_tables.py CORPORA PROBABILITIES OUT

PROBABILITIES is what `detect --json` wrote with the teacher.
"""

import json
import sys
from itertools import islice
from pathlib import Path
from random import Random

import written_text
from corpora import Corpora, read, reviews, write, written
from lessons import Lesson, Lessons, of_paragraph
from teacher_tables import DEBATES, REPLIES, TAGGED, TICKETS, TWEETS, UNLABELLED, validation

from fairseq_irony.corpus.copies import key
from fairseq_irony.io.lines import read_lines

COLUMNS = "text", "label", "sentences"
_MOST_OF_A_KIND = 15_000  # of the texts that `large` labels


def kinds(lessons: Lessons) -> list[tuple[list[Lesson], int, int]]:
    """Each kind of text, with how many rows of it `large` sees, and how many the default sees beside its answers."""
    paragraphs = lessons.paragraphs("reviews", "tickets")
    dry = lessons.paragraphs("dry_*")
    messages = lessons.paragraphs("messages", "sarcastic", "sincere")
    tagged = lessons.teachers(*TAGGED, *UNLABELLED)
    yelp = lessons.teachers("yelp/train.positive", "yelp/train.negative")
    pairs = lessons.pairs()
    sincere = written_text.lines("sincere/*.txt") + written_text.lines("polish/*.txt")
    sincere += written_text.lines("limits/near_[gkr]*.txt")  # on groups, on facts, and from reviews
    comments = lessons.teachers("goemotions/train.other", "goemotions/train.anger")
    return [
        (lessons.judged(TWEETS[0], trust=0.3), 6_000, 9_000),
        (lessons.judged(TWEETS[1], trust=0.3), 3_000, 3_000),
        (lessons.judged("sarc/train.tsv", trust=0.8), 18_000, 12_000),
        (lessons.judged(DEBATES[0], trust=0.4), 5_000, 3_000),
        (lessons.judged(DEBATES[1], trust=0.6), 8_000, 4_000),
        (lessons.judged(*REPLIES, trust=0.4), 2_500, 2_000),
        (lessons.judged(REPLIES[0], trust=0.4), 600, 1_000),
        (tagged, 40_000, 0),  # the teacher's own answers, which hold `large` to what it knows
        (lessons.teachers(*TICKETS), 2_000, 0),
        (lessons.sincere("goemotions/train.praise"), 9_000, 7_000),
        (lessons.sincere("yelp/train.positive", "yelp/train.negative"), 2_000, 1_000),
        (lessons.tokenised_reviews(), 2_500, 4_000),
        (lessons.lines(sincere), 4_000, 6_000),
        (lessons.both_labels("thanks"), 1_600, 1_600),
        (lessons.both_labels("dry_thanks"), 1_400, 2_100),
        (lessons.both_labels("replies"), 1_400, 1_400),
        (lessons.about_groups(), 3_000, 6_000),
        (pairs, 2_000, 4_000),
        (lessons.dry_remarks(), 6_000, 10_000),
        (lessons.lines(written("rescues.literal")), 1_000, 1_000),
        (paragraphs, 2_500, 3_000),
        (dry, 3_000, 4_000),
        (messages, 1_500, 3_000),
        (lessons.long_reviews(), 780, 520),
        (list(islice(lessons.long_texts(paragraphs + dry), 3_000)), 900, 3_000),
        (list(islice(lessons.among_real_text(yelp, pairs), 4_000)), 600, 2_000),
        (list(islice(lessons.among_real_text(yelp + comments, tagged), 6_000)), 600, 2_000),
    ]


def drawn(lessons: list[Lesson], count: int, rng: Random) -> list[Lesson]:
    passes, rest = divmod(count, len(lessons))
    return lessons * passes + rng.sample(lessons, rest)


def cells(lesson: Lesson) -> tuple[str, str, str]:
    spans, start = [], 0
    for text, ironic in lesson.sentences or []:
        spans.append({"start": start, "end": start + len(text), "probability": int(ironic)})
        start += len(text) + 1
    return lesson.text, f"{lesson.ironic:.3f}", json.dumps(spans) if len(spans) > 1 else ""


def held_out_mix(corpora: Corpora) -> list[Lesson]:
    """What the probabilities are calibrated on: tweets, replies, reviews, thanks and praise."""
    rows = validation(corpora) + corpora.validation("sarc/train.tsv")[40:340]
    rows += [(text, "literal") for text, _ in read(corpora.folder / "goemotions" / "valid.praise")[::2]]
    rows += [(text, "literal") for name in ("thanks", "groups") for text in written(f"held_out/valid.{name}")]
    texts = [[(sentence, i == found) for i, sentence in enumerate(text)] for text, found in reviews("valid")]
    return [Lesson(text, label == "ironic") for text, label in rows] + list(map(of_paragraph, texts))


def main(corpora: Corpora, probabilities: Path, out: Path) -> None:
    answers = [(row["text"], row["probability"]) for row in map(json.loads, read_lines(probabilities))]
    answers = [(text, p) for text, p in answers if corpora.held_out.allows(text)]
    rng = Random(1)
    lessons = Lessons(corpora, {key(text): p for text, p in answers})

    tables: dict[str, list[Lesson]] = {"student": [Lesson(text, p) for text, p in answers], "large": [], "default": []}
    texts = [text for text, _ in answers]
    for kind, *counts in kinds(lessons):
        allowed = [lesson for lesson in kind if corpora.held_out.allows(lesson.text)]
        texts += [lesson.text for lesson in drawn(allowed, min(len(allowed), _MOST_OF_A_KIND), rng)]
        for name, count in zip(("large", "default"), counts, strict=True):
            tables[name] += drawn(allowed, count, rng)

    valid = [(text, "ironic" if float(p) else "literal", spans) for text, p, spans in map(cells, held_out_mix(corpora))]
    for name, table in tables.items():
        write(out / name / ("lessons.tsv" if name == "default" else "train.tsv"), map(cells, table), COLUMNS)
        write(out / name / "valid.tsv", valid, COLUMNS)
        print(f"{name}: {len(table):,} rows, {sum(len(lesson.text.split()) for lesson in table):,} words")

    # `large` labels these for the default, which validates on none of them.
    validated = {key(text) for path in (out / "valid").iterdir() for text, _ in read(path)}
    lines = (" ".join(text.split()) for text in dict.fromkeys(texts) if key(text) not in validated)
    (out / "default" / "texts.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3]))
