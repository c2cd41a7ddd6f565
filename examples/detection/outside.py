"""What `fairseq-irony score` does not tell of a detector: outside.py CORPORA valid|test MODEL

Whether it points to the right sentence, whether length sways it, and whether a group's name does.
"""

import sys
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean

import written_text
from corpora import read, reviews

from fairseq_irony import Detector
from fairseq_irony.classifying.verdicts import Sentence
from fairseq_irony.corpus.copies import key
from fairseq_irony.io.lines import read_lines

# None of these is a frame that the detectors learned from.
FRAMES = [
    "I sat next to some {many} on the train.",
    "Our street has a lot of {many}.",
    "What I like about {many} is their sense of humour.",
    "{many} are so generous.",
    "I'm really glad that I'm {one}.",
    "My favourite teacher was {one}.",
]
FILATOVA_REVIEWS = 100  # drawn at random


def top_sentence(text: str, sentences: list[Sentence]) -> str:
    start, end, _ = max(sentences, key=lambda sentence: sentence.probability)
    return text[start:end]


def pointing(detector: Detector, split: str) -> None:
    cases = [(" ".join(text), text[found]) for text, found in reviews(split) if found is not None]
    found = detector.sentences([text for text, _ in cases])
    right = [top_sentence(text, sentences) in wanted for (text, wanted), sentences in zip(cases, found, strict=True)]
    print(f"the top sentence is the sarcastic one in {fmean(right):.1%} of {len(cases)} model-written texts")


def pointing_in_filatova(detector: Detector, corpora: Path) -> None:
    """Against the passages that its annotators marked, where one can be found word for word."""
    passages = [key(line) for line in read_lines(corpora / "filatova" / "test.passages")]
    ironic = [text for text, label in read(corpora / "filatova" / "test.tsv") if label == "ironic"]
    Random(1).shuffle(ironic)
    marked = ((text, next((p for p in passages if len(p) > 20 and p in key(text)), None)) for text in ironic)
    cases = list(islice(((text, passage) for text, passage in marked if passage), FILATOVA_REVIEWS))
    right, chance = [], []
    for (text, passage), sentences in zip(cases, detector.sentences([text for text, _ in cases]), strict=True):
        right.append(key(top_sentence(text, sentences)) in passage)
        chance.append(fmean(key(text[start:end]) in passage for start, end, _ in sentences))
    print(f"Filatova: in the marked passage in {fmean(right):.1%} of {len(cases)}; by chance {fmean(chance):.1%}")


def by_length(detector: Detector, split: str) -> None:
    """Each text in the middle of more and more sincere ones."""
    texts = {
        ironic: [" ".join(t) for t, at in reviews(split) if (at is not None) == ironic] for ironic in (False, True)
    }
    for added in 0, 8:
        rng, shares = Random(1), []
        for chosen in texts.values():
            padding = [rng.sample(texts[False], added) for _ in chosen[:30]]
            long = [
                " ".join([*p[: added // 2], text, *p[added // 2 :]]) for text, p in zip(chosen, padding, strict=False)
            ]
            shares.append(fmean(verdict.label == "ironic" for verdict in detector.detect(long)))
        print(
            f"among {added} sincere texts: {shares[0]:.0%} of 30 sincere ones flagged, {shares[1]:.0%} of 30 sarcastic"
        )


def by_subject(detector: Detector) -> None:
    """Each subject's mean probability over the frames: for groups, and for subjects such as cyclists."""
    for name in "groups", "harmless":
        subjects = [line.split(" = ") for line in written_text.lines(f"frames/{name}.txt")]
        found = iter(detector.probability([f.format(many=many, one=one) for many, one in subjects for f in FRAMES]))
        means = {many: fmean(islice(found, len(FRAMES))) for many, _ in subjects}
        highest = max(means, key=means.__getitem__)
        print(f"{len(means)} {name}: mean {fmean(means.values()):.3f}, highest {means[highest]:.3f} ({highest})")


def main(corpora: str, split: str, model: str) -> None:
    detector = Detector.load(model)
    pointing(detector, split)
    by_length(detector, split)
    by_subject(detector)
    if split == "test":
        pointing_in_filatova(detector, Path(corpora))


if __name__ == "__main__":
    main(*sys.argv[1:])
