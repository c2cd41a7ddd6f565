"""The tables of the bundled detectors' last stages: last_tables.py CORPORA PROBABILITIES OUT

PROBABILITIES is what `detect --json` wrote with the teacher.
"""

import json
import sys
from collections.abc import Iterable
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


def kinds(lessons: Lessons) -> list[tuple[list[Lesson], int, int]]:
    """Each kind of text, with how many rows of it `large` sees, and how many the default. Rows may repeat."""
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
        # `large` has seen most of these labels, and so keeps nearer to its own answers. It saw little of SARC.
        (lessons.judged(TWEETS[0], trust=0.3), 1_500, 0),
        (lessons.judged(TWEETS[1], trust=0.3), 500, 0),
        (lessons.judged("sarc/train.tsv", trust=0.8), 6_000, 0),
        (lessons.judged(DEBATES[0], trust=0.4), 400, 0),
        (lessons.judged(DEBATES[1], trust=0.6), 1_200, 0),
        (lessons.judged(*REPLIES, trust=0.4), 400, 0),
        (lessons.judged(REPLIES[0], trust=0.4), 200, 0),
        (lessons.judged(TWEETS[0]), 0, 10_000),
        (lessons.judged(TWEETS[1]), 0, 6_000),
        (lessons.judged("sarc/train.tsv"), 0, 22_000),
        (lessons.judged(DEBATES[0]), 0, 7_500),
        (lessons.judged(DEBATES[1]), 0, 11_000),
        (lessons.judged(*REPLIES), 0, 4_000),
        (lessons.judged(REPLIES[0]), 0, 1_500),
        (tagged, 5_000, 35_000),
        (lessons.teachers(*TICKETS), 300, 2_000),
        (lessons.sincere("goemotions/train.praise"), 2_600, 7_000),
        (lessons.sincere("yelp/train.positive", "yelp/train.negative"), 300, 4_000),
        (lessons.tokenised_reviews(), 700, 5_000),
        (lessons.lines(sincere), 600, 9_000),
        (lessons.both_labels("thanks"), 500, 2_400),
        (lessons.both_labels("dry_thanks"), 700, 0),
        (lessons.both_labels("replies"), 300, 6_000),
        (lessons.about_groups(), 800, 7_000),
        (pairs, 200, 8_000),
        (lessons.dry_remarks(), 900, 0),
        (lessons.lines(written("rescues.literal")), 300, 4_000),
        (paragraphs, 1_000, 11_000),
        (dry, 800, 22_000),
        (messages, 200, 7_000),
        (lessons.long_reviews(), 260, 0),
        (list(islice(lessons.long_texts(paragraphs + dry), 5_000)), 120, 5_000),
        (list(islice(lessons.among_real_text(yelp, pairs), 4_000)), 100, 4_000),
        (list(islice(lessons.among_real_text(yelp + comments, tagged), 3_000)), 100, 3_000),
    ]


def contrasts(lessons: Lessons) -> list[tuple[list[Lesson], int]]:
    """For the default's short closing stage: ironic tweets and sincere praise, which one threshold has to part."""
    tagged = lessons.judged("cliche2014/train.ironic", "sign/train.literal-ironic.ironic")
    return [
        (lessons.sincere("goemotions/train.praise"), 9_000),
        (lessons.judged(TWEETS[0], trust=0.8), 7_000),
        (lessons.judged(TWEETS[1]), 2_000),
        ([lesson for lesson in tagged if 0.65 < lesson.ironic < 1], 3_000),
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


def held_out_mix(corpora: Corpora, praise_step: int) -> list[Lesson]:
    """What the probabilities are calibrated on: tweets, replies, reviews, thanks and praise."""
    rows = validation(corpora) + corpora.validation("sarc/train.tsv")[40:340]
    rows += [(text, "literal") for text, _ in read(corpora.folder / "goemotions" / "valid.praise")[::praise_step]]
    rows += [(text, "literal") for name in ("thanks", "groups") for text in written(f"held_out/valid.{name}")]
    texts = [[(sentence, i == found) for i, sentence in enumerate(text)] for text, found in reviews("valid")]
    return [Lesson(text, label == "ironic") for text, label in rows] + list(map(of_paragraph, texts))


def main(corpora: Corpora, probabilities: Path, out: Path) -> None:
    answers = [(row["text"], row["probability"]) for row in map(json.loads, read_lines(probabilities))]
    rng = Random(1)
    lessons = Lessons(corpora, {key(text): p for text, p in answers})

    def mixed(shares: Iterable[tuple[list[Lesson], int]]) -> list[Lesson]:
        chosen = (lesson for kind, count in shares for lesson in drawn(kind, count, rng))
        return [lesson for lesson in chosen if corpora.held_out.allows(lesson.text)]

    shares = kinds(lessons)
    tables = {
        "large": mixed((kind, count) for kind, count, _ in shares),
        "default": mixed((kind, count) for kind, _, count in shares),
    }
    closing = mixed(contrasts(lessons))
    tables["default_closing"] = closing + rng.sample(tables["default"], len(closing) // 3)  # so as not to forget
    tables["student"] = [Lesson(text, p) for text, p in answers]
    for name, table in tables.items():
        write(out / name / "train.tsv", map(cells, table), COLUMNS)
        # More praise lowers every probability. Each model gets enough that it flags under 5% of it.
        valid = held_out_mix(corpora, praise_step=1 if name == "large" else 2)
        labelled = ((text, "ironic" if float(p) else "literal", spans) for text, p, spans in map(cells, valid))
        write(out / name / "valid.tsv", labelled, COLUMNS)
        print(f"{name}: {len(table):,} rows, {sum(len(lesson.text.split()) for lesson in table):,} words")


if __name__ == "__main__":
    main(Corpora(Path(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3]))
