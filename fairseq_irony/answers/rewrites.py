"""The answers of a rewriter."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fairseq_irony.answers.job import Answer, Job

if TYPE_CHECKING:
    from fairseq_irony.api.detector import Detector
    from fairseq_irony.api.rewriter import Rewriter


def rewriting(
    rewriter: "Rewriter", to: str | None, force: bool, nbest: int, detector: "Detector | None", threshold: float | None
) -> Job:
    def answer(texts: list[str]) -> list[Answer]:
        results = rewriter.explain(texts, to, force, nbest, detector, threshold)
        return [_answer(text, result.candidates, result.reason) for text, result in zip(texts, results, strict=True)]

    return Job(answer, ["rewrite", *(f"rewrite_{rank}" for rank in range(2, nbest + 1))])


def not_prose(line: str) -> Answer:
    """For a line that no model is shown."""
    return _answer(line, [(line, 0.0)], "not prose")


def _answer(source: str, candidates: Sequence[tuple[str, float]], reason: str | None) -> Answer:
    scored = [{"text": text, "score": round(score, 4)} for text, score in candidates]
    record = {"source": source, "rewrite": candidates[0][0], "reason": reason, "candidates": scored}
    return Answer([text for text, _ in candidates], record)
