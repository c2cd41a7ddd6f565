"""The one text-to-text function, behind the command line, the Python API and fairseq's commands."""

from collections.abc import Sequence
from typing import NamedTuple

from fairseq_irony.decoding.generator import EditGenerator, Hypothesis
from fairseq_irony.decoding.search import search
from fairseq_irony.text import english
from fairseq_irony.text.edits import Edit, merged
from fairseq_irony.text.settings import Settings
from fairseq_irony.text.splice import splice
from fairseq_irony.text.windows import windows
from fairseq_irony.text.words import Word, forms, split

BATCH_SIZE = 64


class Candidate(NamedTuple):
    text: str
    score: float  # natural log-probability


class _Window(NamedTuple):
    line: int
    start: int
    words: list[Word]


def rewrite_texts(
    generator: EditGenerator, settings: Settings, texts: Sequence[str], to: int, force: bool = False, nbest: int = 1
) -> list[list[Candidate]]:
    """One to `nbest` rewrites of each text into style `to`, best first."""
    lines = [split(text, settings.english) for text in texts]
    parts = [
        _Window(i, window.start, words[window])
        for i, words in enumerate(lines)
        for window in windows(forms(words), settings.max_words)
        if any(word.form[0].isalpha() and not word.protected for word in words[window])
    ]
    parts.sort(key=lambda part: len(part.words))

    found: list[dict[int, list[Hypothesis]]] = [{} for _ in texts]  # for each line, by its windows' starts
    for first in range(0, len(parts), BATCH_SIZE):
        batch = parts[first : first + BATCH_SIZE]
        results = search(
            generator,
            [forms(part.words) for part in batch],
            [[word.protected for word in part.words] for part in batch],
            to,
            keep_threshold=None if force else settings.keep_thresholds[to],
            count=nbest,
        )
        for part, hypotheses in zip(batch, results, strict=True):
            found[part.line][part.start] = hypotheses

    distinct = not generator.search.samples
    return [_candidates(*line, settings, nbest, distinct) for line in zip(texts, lines, found, strict=True)]


def edited_text(text: str, words: list[Word], edits: list[Edit], settings: Settings) -> str:
    """The line as it was typed, with edits of the model's view made in it."""
    return splice(text, words, english.fit(text, words, edits) if settings.english and edits else edits)


def _candidates(
    text: str, words: list[Word], found: dict[int, list[Hypothesis]], settings: Settings, nbest: int, distinct: bool
) -> list[Candidate]:
    """The k-th candidate joins the k-th hypothesis of every window."""
    candidates: list[Candidate] = []
    for rank in range(max(map(len, found.values()), default=1)):
        chosen = {start: found[start][min(rank, len(found[start]) - 1)] for start in sorted(found)}
        edits = merged(
            Edit(start + edit.start, start + edit.end, edit.words)
            for start, hypothesis in chosen.items()
            for edit in hypothesis.edits
        )
        rewrite = edited_text(text, words, edits, settings)
        if not (distinct and any(rewrite == candidate.text for candidate in candidates)):
            candidates.append(Candidate(rewrite, sum((hypothesis.score for hypothesis in chosen.values()), 0.0)))
        if len(candidates) == nbest:
            break
    return candidates
