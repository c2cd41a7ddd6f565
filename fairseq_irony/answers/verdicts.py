"""The answers of a classifier."""

import json
from typing import TYPE_CHECKING, Any

from fairseq_irony.answers.job import Answer, Job
from fairseq_irony.io.rows import Unquoted

if TYPE_CHECKING:
    from fairseq_irony.api.detector import Detector
    from fairseq_irony.classifying.verdicts import Sentence, Verdict

_SENTENCE_COLUMNS = ["top_sentence", "sentences"]


def detecting(detector: "Detector", threshold: float | None, sentences: bool) -> Job:
    columns = ["prediction", "probability"] if detector.labels else ["score"]

    def answer(texts: list[str]) -> list[Answer]:
        if sentences:
            explained = zip(texts, detector.explain(texts, threshold), strict=True)
            return [_with_sentences(_answer(text, verdict, columns), found) for text, (verdict, found) in explained]
        return [_answer(*pair, columns) for pair in zip(texts, detector.detect(texts, threshold), strict=True)]

    return Job(answer, columns + _SENTENCE_COLUMNS * sentences)


def _answer(text: str, verdict: "Verdict", columns: list[str]) -> Answer:
    """A model of a real-valued score has no label, and so one column. A blank text gets no cells."""
    has_labels, is_blank = len(columns) == 2, not text.strip()
    cells: list[str] = [verdict.label] * has_labels + [Unquoted(f"{verdict.score:.4f}")]
    values = [verdict.label] * has_labels + [round(verdict.score, 6)]
    record: dict[str, Any] = {"text": text}
    record |= dict.fromkeys(columns) if is_blank else dict(zip(columns, values, strict=True))
    if has_labels:
        record["probabilities"] = {name: round(p, 6) for name, p in verdict.probabilities.items()}
    return Answer([] if is_blank else cells, record)


def _with_sentences(answer: Answer, sentences: list["Sentence"]) -> Answer:
    spans = [sentence._replace(probability=round(sentence.probability, 6))._asdict() for sentence in sentences]
    record = answer.record | {"sentences": spans}
    if not sentences:
        return Answer(answer.cells, record)
    top = max(sentences, key=lambda sentence: sentence.probability)
    typed = " ".join(answer.record["text"][top.start : top.end].split())  # a tab or line break would split the cell
    return Answer([*answer.cells, typed, Unquoted(json.dumps(spans))], record)
