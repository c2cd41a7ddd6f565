"""The one text-to-text function, behind the command line, the Python API and fairseq's commands."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from fairseq_irony.corpus.language import is_foreign
from fairseq_irony.decoding.beam import Hypothesis
from fairseq_irony.decoding.search import Finder, search
from fairseq_irony.models.dual_model import DualModel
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
    model: DualModel,
    finder: Finder,
    settings: Settings,
    texts: Sequence[str],
    to: int,
    force: bool = False,
    nbest: int = 1,
) -> list[list[Candidate]]:
    """One to `nbest` rewrites of each text into style `to`, best first."""
    lines = [split(text, settings.english) for text in texts]
    by_length = defaultdict(list)
    for i, words in enumerate(lines):
        if not (settings.english and _is_foreign(model, words)):
            for window in windows(forms(words), settings.max_words):
                if any(word.form[0].isalpha() and not word.protected for word in words[window]):
                    by_length[model.padded_length(forms(words[window]))].append(_Window(i, window.start, words[window]))

    found: list[dict[int, list[Hypothesis]]] = [{} for _ in texts]  # for each line, by its windows' starts
    threshold = None if force else settings.keep_thresholds[to]
    for batch in _batches(by_length, mixed=model.length_step == 1):
        sources, protected = [forms(p.words) for p in batch], [[word.protected for word in p.words] for p in batch]
        results = search(model, finder, sources, protected, to, threshold, nbest, words_only=settings.english)
        for part, hypotheses in zip(batch, results, strict=True):
            found[part.line][part.start] = hypotheses
    return [_candidates(*line, settings, nbest, not finder.samples) for line in zip(texts, lines, found, strict=True)]


def _batches(by_length: dict[int, list[_Window]], mixed: bool) -> Iterator[list[_Window]]:
    groups = [by_length[length] for length in sorted(by_length)]
    for group in [list(chain.from_iterable(groups))] if mixed else groups:
        yield from (group[i : i + BATCH_SIZE] for i in range(0, len(group), BATCH_SIZE))


def _is_foreign(model: DualModel, words: list[Word]) -> bool:
    plain = [word.form for word in words if word.form[0].isalpha() and not word.protected]
    return is_foreign(plain, sum(len(model.vocabulary.encode_word(form)) == 1 for form in plain))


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
