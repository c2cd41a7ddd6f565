"""Texts in, verdicts out: the one function behind `detect`, `Detector` and fairseq's commands."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from fairseq_irony.text.windows import sentence_spans
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.batching import BATCH_TOKENS, ONE_CORE_TOKENS, by_length, run_batches
from fairseq_irony.tokens.passages import Passage
from fairseq_irony.tokens.reader import Judge

_TEXTS_AT_ONCE = 4096


class Verdict(NamedTuple):
    label: str  # empty for a blank text, and from a model of a real-valued score
    score: float  # P(second label) of two, P(label) of more, or the real-valued score; 0 for a blank text
    probabilities: dict[str, float]  # of every label


class Sentence(NamedTuple):
    start: int  # text[start:end] is the sentence
    end: int
    probability: float  # of the second of two labels


class Explanation(NamedTuple):
    verdict: Verdict
    sentences: list[Sentence]  # none for a blank text


class _Reading(NamedTuple):
    logits: Array  # (K,)
    sentences: dict[int, float]  # P(second label) by each sentence's number, if the model reads by sentence


def classify_texts(model: Judge, labels: Sequence[str], texts: Sequence[str], threshold: float = 0.5) -> list[Verdict]:
    """Of two labels, a text gets the second if its probability is at least `threshold`."""
    distinct = _distinct(texts)
    return _verdicts(texts, distinct, text_logits(model, distinct), labels, threshold)


def classify_sentences(
    model: Judge, labels: Sequence[str], texts: Sequence[str], threshold: float = 0.5
) -> list[Explanation]:
    """Each text's verdict and its sentences, from a model of two labels."""
    distinct = _distinct(texts)
    readings = list(_read(model, distinct))
    logits = _stacked(model, readings)
    sentences = {}
    for text, found, whole in zip(distinct, _by_sentence(model, distinct, readings), _second(logits), strict=True):
        # A text's only sentence is the text, and must not get a second opinion.
        sentences[text] = [found[0]._replace(probability=whole)] if len(found) == 1 else found
    verdicts = _verdicts(texts, distinct, logits, labels, threshold)
    return [Explanation(verdict, sentences.get(text, [])) for verdict, text in zip(verdicts, texts, strict=True)]


def text_logits(model: Judge, texts: Sequence[str]) -> Array:
    """(len(texts), K)."""
    return _stacked(model, list(_read(model, texts)))


def _by_sentence(model: Judge, texts: Sequence[str], readings: list[_Reading]) -> Iterator[list[Sentence]]:
    """A model that does not read by sentence is shown each one alone."""
    spans = [sentence_spans(text) for text in texts]
    if model.reader.by_sentence:
        for found, reading in zip(spans, readings, strict=True):
            yield [Sentence(*span, reading.sentences.get(number, 0.0)) for number, span in enumerate(found)]
    else:
        alone = [text[start:end] for text, found in zip(texts, spans, strict=True) for start, end in found]
        probabilities = iter(_second(text_logits(model, alone)))
        yield from ([Sentence(*span, next(probabilities)) for span in found] for found in spans)


def _read(model: Judge, texts: Sequence[str]) -> Iterator[_Reading]:
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        cut = model.reader.passages(texts[start : start + _TEXTS_AT_ONCE])
        by_passage = _read_passages(model, [passage for text in cut for passage in text])
        counts = [len(text) for text in cut]
        joined = model.predict_texts(_stacked(model, by_passage), np.array(counts, np.int64))
        remaining = iter(by_passage)
        for logits, count in zip(joined, counts, strict=True):
            # A sentence that fills several passages gets its highest probability, which is sorted last.
            found = sorted(item for reading in islice(remaining, count) for item in reading.sentences.items())
            yield _Reading(logits, dict(found))


def _read_passages(model: Judge, passages: list[Passage]) -> list[_Reading]:
    def predict(batch: list[int]) -> tuple[Array, Array | None]:
        return model.predict([passages[i] for i in batch])

    lengths = [len(passage.tokens) for passage in passages]
    batches = by_length(lengths, not model.padding_matters, ONE_CORE_TOKENS if model.runs_on_one_core else BATCH_TOKENS)
    readings = {}
    for batch, (logits, by_sentence) in run_batches(predict, batches, model.runs_on_one_core):
        probabilities = iter([] if by_sentence is None else _second(by_sentence))
        for i, row in zip(batch, logits, strict=True):
            readings[i] = _Reading(row, {number: next(probabilities) for number in passages[i].judged})
    return [readings[i] for i in range(len(passages))]


def _stacked(model: Judge, readings: list[_Reading]) -> Array:
    return np.array([reading.logits for reading in readings], np.float32).reshape(-1, model.classes)


def softmax(logits: Array) -> Array:
    """Of each row."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Array = odds / odds.sum(axis=1, keepdims=True)
    return probabilities


def _second(logits: Array) -> list[float]:
    return list(map(float, softmax(logits)[:, 1]))


def _distinct(texts: Sequence[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text.strip()]


def _verdicts(
    texts: Sequence[str], distinct: list[str], logits: Array, labels: Sequence[str], threshold: float
) -> list[Verdict]:
    """For each of `texts`, given the logits of the distinct ones."""
    rows = dict(zip(distinct, (softmax(logits) if labels else logits).tolist(), strict=True))
    return [_verdict(rows[text], labels, threshold) if text in rows else Verdict("", 0.0, {}) for text in texts]


def _verdict(row: list[float], labels: Sequence[str], threshold: float) -> Verdict:
    if not labels:
        return Verdict("", row[0], {})
    probabilities = dict(zip(labels, row, strict=True))
    if len(labels) == 2:
        return Verdict(labels[row[1] >= threshold], row[1], probabilities)
    return Verdict(labels[row.index(max(row))], max(row), probabilities)
