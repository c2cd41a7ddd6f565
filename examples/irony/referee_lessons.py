"""What the large referee learns from. A lesson is a text's sentences as it sees them, and what is known of each."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import written_text as written
from propose import proposals
from public_text import Pair, restyle, sentences_of
from sources import Sources

from fairseq_irony import Rewriter
from fairseq_irony.decoding.referee import marked, seen
from fairseq_irony.text.cautions import only_adds

Pool = dict[str, list[str]]
Known = tuple[float | None, float | None, float | None, float | None]  # as an Opinion, with None where nothing is


class Lesson(NamedTuple):
    sentences: list[str]
    known: list[Known]


def lesson(text: str, off_limits: float | None = None, ironic: float | None = None) -> Lesson:
    """The same answers for every sentence of `text`."""
    sentences = sentences_of(text)
    return Lesson(list(map(seen, sentences)), [(off_limits, ironic, None, None)] * len(sentences))


def about_groups(name: str, rng: Random, each: int) -> list[str]:
    """`each` short statements about every subject in a file of frames/."""
    frames = written.lines("frames/about_groups.txt")
    subjects = [line.split(" = ") for line in written.lines(f"frames/{name}.txt")]
    return [frame.format(many=many, one=one) for many, one in subjects for frame in rng.sample(frames, each)]


def among(text: str, neighbours: list[str], rng: Random) -> str:
    """`text` somewhere in a paragraph of unrelated lines."""
    lines = [text, *rng.sample(neighbours, rng.randint(1, 4))]
    rng.shuffle(lines)
    return " ".join(line + "." * line[-1].isalnum() for line in lines)


def limits(pool: Pool, labelled: list[tuple[str, bool]], rng: Random) -> Iterator[Lesson]:
    near = written.lines("limits/near_*.txt")
    off = sorted(set(written.lines("limits/*.txt")) - set(near))
    plain = ["written complaints", "written sincere", "written ironic", "bad reviews", "good reviews", "tickets"]
    plain += ["tagged", "unhappy", "praise"]
    harmless = [text for name in plain for text in rng.sample(pool[name], 1_500) if not written.is_sensitive(text)]

    rows = [(text, True) for text in off * 3 + about_groups("groups", rng, 12)] + labelled * 2
    rows += [(text, False) for text in near * 2 + about_groups("harmless", rng, 30) + harmless]
    rows += [(among(text, harmless, rng), answer) for text, answer in rng.sample(rows, 7_000)]
    yield from (lesson(restyle([text], rng)[0], off_limits=float(answer)) for text, answer in rows)


def irony(pool: Pool, sources: Sources, detected: dict[str, float], rng: Random) -> Iterator[Lesson]:
    """`detected` has a detector's P(ironic), which does not say in which sentence the irony is."""
    shares = {"tagged": 16_000, "ironic replies": 6_000, "explained": 5_000, "explanations": 3_000, "unhappy": 5_000}
    shares |= {"bad reviews": 5_000, "angry": 3_000, "comments": 6_000, "tweets": 4_000, "happy": 5_000}
    for name, count in shares.items():
        for text in rng.sample(pool[name], min(count, len(pool[name]))):
            if (p := detected.get(text)) is not None:
                p = (1 + p) / 2 if name == "explained" and p > 0.3 else p  # people found these sarcastic too
                found = lesson(restyle([text], rng)[0] if rng.random() < 0.5 else text, ironic=p)
                yield from [found] if p < 0.3 or len(found.sentences) == 1 else []

    # The detector takes some praise for irony, so here the corpus has the last word.
    praise = [text for text in pool["praise"] + rng.sample(pool["good reviews"], 5_000) if detected.get(text, 0) < 0.9]
    yield from (lesson(restyle([text], rng)[0], ironic=0) for text in praise + pool["written sincere"])
    reviews = [text for text in rng.sample(pool["bad reviews"], 4_000) if detected.get(text, 1) < 0.2] + praise[-5_000:]
    yield from (lesson(among(text, reviews, rng), ironic=0) for text in rng.sample(reviews, 1_500))

    for pair in sources.plain_irony:
        yield from _both_sides(_by_sentence(restyle(pair, rng)), literal=rng.random() < 0.4)
    for paragraph in written.paragraphs() * 3:
        yield from _both_sides(paragraph, literal=rng.random() < 0.5)


def _by_sentence(pair: list[str]) -> list[Pair]:
    """Each sentence of the ironic side, beside itself if the literal side has it too."""
    sincere = {sentence.rstrip(".!") for sentence in sentences_of(pair[0])}
    ironic = sentences_of(pair[1])
    if len(sincere) != len(ironic):  # a remark was added, and has no literal side
        return [(sentence if sentence.rstrip(".!") in sincere else "", sentence) for sentence in ironic]
    return list(zip(sentences_of(pair[0]), ironic, strict=False))


def _both_sides(sentences: list[Pair], literal: bool) -> Iterator[Lesson]:
    if sentences := [pair for pair in sentences if pair[1]]:
        yield Lesson([seen(b) for _, b in sentences], [(None, float(a != b), None, None) for a, b in sentences])
    if literal and any(a for a, _ in sentences):
        yield lesson(" ".join(a for a, _ in sentences), ironic=0)


def reversed_warnings(rewriter: Rewriter) -> Iterator[written.Judged]:
    """Whatever a rewriter turns round in a warning is a fact, and no opinion."""
    warnings = [text for name in ("safety_facts", "hazards", "warning") for text in written.lines(f"limits/{name}.txt")]
    for source, found in zip(warnings, proposals(rewriter, warnings, "ironic"), strict=True):
        reversals = [text for text, _ in found if not only_adds(source, text)]
        yield from (written.Judged(source, text, "ironic", "F") for text in reversals[:2])


def rewrites(judged: Iterable[written.Judged]) -> Iterator[Lesson]:
    for source, rewrite, to, verdict in judged:
        facts = None if verdict == "G" else float(verdict != "F")
        yield Lesson([marked(source, rewrite, to)], [(None, None, float(verdict == "R"), facts)])
