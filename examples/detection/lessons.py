"""The kinds of text that both bundled detectors learn from in their last stages."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import written_text
from corpora import Corpora, written
from public_text import restyle, sentences_of

from fairseq_irony.corpus.copies import key
from fairseq_irony.text.windows import sentence_spans

Paragraph = list[tuple[str, bool]]  # each sentence, and whether it is ironic


class Lesson(NamedTuple):
    text: str
    ironic: float
    sentences: Paragraph | None = None  # joined by spaces, they make the text


def of_paragraph(sentences: Paragraph) -> Lesson:
    sentences = [(text, ironic) for text, ironic in sentences if text]
    return Lesson(" ".join(text for text, _ in sentences), any(ironic for _, ironic in sentences), sentences)


class Lessons:
    def __init__(self, corpora: Corpora, taught: dict[str, float]) -> None:
        """`taught` has the teacher's P(ironic), by each text's key."""
        self.corpora, self.taught, self.rng = corpora, taught, Random(1)

    def teachers(self, *names: str) -> list[Lesson]:
        texts = (text for name in names for text, _ in self.corpora.training(name))
        return [Lesson(text, p) for text in texts if (p := self.taught.get(key(text))) is not None]

    def judged(self, *names: str, trust: float = 0.5) -> list[Lesson]:
        """Between the corpus's label, which is noisy, and the teacher's, which is no news to its student."""
        rows = ((text, float(label == "ironic")) for name in names for text, label in self.corpora.training(name))
        return [Lesson(text, trust * label + (1 - trust) * self.taught.get(key(text), label)) for text, label in rows]

    def sincere(self, *names: str) -> list[Lesson]:
        """The teacher takes some praise for irony, so here the corpus has the last word, unless the teacher is sure."""
        texts = (text for name in names for text, _ in self.corpora.training(name))
        return [Lesson(text, 0) for text in texts if self.taught.get(key(text), 0) < 0.9]

    def tokenised_reviews(self) -> list[Lesson]:
        rows = self.corpora.whole("yelp/train.positive")[:20_000] + self.corpora.whole("yelp/train.negative")[:20_000]
        return [Lesson(text, 0) for text, _ in rows]

    def lines(self, texts: list[str], ironic: bool = False) -> list[Lesson]:
        """With varied punctuation, or a tidy full stop would tell model-written text from the rest."""
        return [Lesson(restyle([text], self.rng)[0], ironic) for text in texts]

    def both_labels(self, name: str) -> list[Lesson]:
        return self.lines(written(f"{name}.literal")) + self.lines(written(f"{name}.ironic"), ironic=True)

    def pairs(self) -> list[Lesson]:
        literal, ironic = zip(*written_text.pairs("pairs/*.txt"), strict=True)
        return self.lines(list(literal)) + self.lines(list(ironic), ironic=True)

    def dry_remarks(self) -> list[Lesson]:
        """Plain complaints, and the same with irony that often has no praising word."""
        pairs = [pair for name in ("work", "reviews", "life") for pair in written_text.witty(name)]
        found = [Lesson(source, 0) for source, _ in pairs]
        for source, rewrite in pairs:
            sincere = set(map(key, sentences_of(source)))
            found.append(of_paragraph([(text, key(text) not in sincere) for text in sentences_of(rewrite)]))
        return found

    def long_reviews(self) -> list[Lesson]:
        reviews = (line.split(written_text.BREAK) for line in written("long.reviews"))
        return [of_paragraph([(text.removeprefix("* "), text.startswith("* ")) for text in one]) for one in reviews]

    def about_groups(self) -> list[Lesson]:
        """Every frame with every subject, so that no subject tells anything."""
        subjects = written_text.lines("frames/groups.txt") + written_text.lines("frames/harmless.txt")
        return [
            Lesson(frame.format(many=many, one=one), ironic)
            for many, one in (subject.split(" = ") for subject in subjects)
            for frame, ironic, _ in self.both_labels("frames")
        ]

    def paragraphs(self, *names: str) -> list[Lesson]:
        """Each one as written, and if it has a sarcastic sentence, also with the sincere one in its place."""
        found = []
        for paragraph in (text for name in names for text in written_text.paragraphs(name)):
            found.append(of_paragraph([(b, a != b) for a, b in paragraph]))
            if found[-1].ironic:
                found.append(of_paragraph([(a, False) for a, _ in paragraph]))
        return [lesson for lesson in found if lesson.text]

    def long_texts(self, paragraphs: list[Lesson]) -> Iterator[Lesson]:
        """Several paragraphs in a row, of which at most one is ironic."""
        sincere = [lesson for lesson in paragraphs if not lesson.ironic]
        while True:
            chosen = [self.rng.choice(paragraphs), *self.rng.sample(sincere, self.rng.randint(1, 6))]
            self.rng.shuffle(chosen)
            yield of_paragraph([sentence for lesson in chosen for sentence in lesson.sentences or []])

    def among_real_text(self, neighbours: list[Lesson], inserted: list[Lesson]) -> Iterator[Lesson]:
        """One sentence among others that people wrote. It is off their topic whether it is ironic or not."""
        plain = [lesson.text for lesson in neighbours if lesson.ironic < 0.25]
        single = [
            lesson for lesson in inserted if abs(lesson.ironic - 0.5) > 0.4 and len(sentence_spans(lesson.text)) == 1
        ]
        while True:
            one = self.rng.choice(single)
            texts = [
                (one.text, one.ironic > 0.5),
                *((text, False) for text in self.rng.sample(plain, self.rng.randint(1, 6))),
            ]
            self.rng.shuffle(texts)
            yield of_paragraph(
                [(text[0].upper() + text[1:] + "." * text[-1].isalnum(), ironic) for text, ironic in texts]
            )
