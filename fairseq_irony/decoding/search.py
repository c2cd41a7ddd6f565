"""Words in, edits out: whether a line changes, and how."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from fairseq_irony.decoding.beam import Hypothesis, Reader
from fairseq_irony.text.edits import Edit
from fairseq_irony.text.words import Word, forms
from fairseq_irony.tokens.writer import Writer


class Finder(Protocol):
    """A way to search: `Beam`, `Ideas` or `EditGenerator`."""

    @property
    def beam_size(self) -> int: ...

    @property
    def samples(self) -> bool: ...

    def find(self, start: Any, read: Reader, count: int) -> list[list[Hypothesis]]: ...


def search(
    model: Writer,
    finder: Finder,
    lines: Sequence[list[Word]],
    to: int,
    keep_threshold: float | None = None,
    count: int = 1,
    is_fitting: Callable[[list[Word], list[Edit]], bool] | None = None,
) -> list[list[Hypothesis]]:
    """At least one hypothesis for each line, best first. With no `keep_threshold`, all must change.

    "No change" is one hypothesis, and the chance of a change is spread over hundreds, so the
    likeliest single one is too often a copy. Where the model can tell, the two totals decide.
    `is_fitting` may turn down a line's edits.
    """
    sources, protected = [forms(words) for words in lines], [[word.protected for word in words] for words in lines]
    start = model.begin(sources, to, protected)
    results: list[list[Hypothesis]] = [[] for _ in sources]
    copy_allowed = keep_threshold is not None and not model.ends_to_keep
    if keep_threshold is not None and model.ends_to_keep:
        keep = start.end_lprobs()
        results = [[Hypothesis([], lprob)] if math.exp(lprob) > keep_threshold else [] for lprob in keep]

    rows = [i for i, kept in enumerate(results) if len(kept) < count]

    def read(row: int, tokens: list[int]) -> list[Edit] | None:
        source = sources[rows[row]]
        edits = model.notation.edits(source, tokens, protected[rows[row]])
        deletes_all = edits == [Edit(0, len(source), ())]
        if not edits:
            return edits if copy_allowed else None
        return None if deletes_all or (is_fitting and not is_fitting(lines[rows[row]], edits)) else edits

    if rows:
        for i, hypotheses in zip(rows, finder.find(start.select(rows), read, count), strict=True):
            results[i] += hypotheses
    return [hypotheses or [Hypothesis([], 0.0)] for hypotheses in results]
