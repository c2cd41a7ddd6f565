"""Decide, then edit: which parts of a line go to the rewriter, or why none does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from fairseq_irony.decoding.referee import bundled_referee
from fairseq_irony.errors import InputError
from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.text.english import is_prohibition
from fairseq_irony.text.language import is_foreign
from fairseq_irony.text.settings import Settings
from fairseq_irony.text.verbatim import is_markup_or_code
from fairseq_irony.text.windows import sentences, windows
from fairseq_irony.text.words import Word, forms, split

Reason = Literal["another language", "not prose", "off limits", "already in style", "no good rewrite"]

# The referee's probabilities from which a line is off limits, and from which a sentence is in the other style.
OFF_LIMITS = 0.1  # low, since a miss does harm and a false alarm only leaves a line as it was
THRESHOLDS = {"literal": 0.65, "ironic": 0.3}  # by target style


@dataclass(frozen=True)
class Request:
    to: int
    force: bool = False
    nbest: int = 1
    threshold: float | None = None  # how sure to be that a text is not in that style already; None for the default

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"the threshold is a probability from 0 to 1, not {self.threshold}")
        if self.threshold is not None and self.force:
            raise InputError("give --force or --threshold, not both")


class Part(NamedTuple):
    """A stretch of a line that is rewritten by itself."""

    start: int  # in the line, in characters
    text: str
    words: list[Word]  # with their places in this text


class Decision(NamedTuple):
    parts: list[Part]
    reason: Reason  # why the line stays, if no part changes


class _Line(NamedTuple):
    text: str
    words: list[Word]

    def typed(self, run: slice) -> str:
        return self.text[self.words[run.start].start : self.words[run.stop - 1].end]

    def parts(self, run: slice, size: int) -> Iterator[Part]:
        """`run` in windows, without those that have no word to edit."""
        words = self.words[run]
        for window in (words[window] for window in windows(forms(words), size)):
            if _editable(window):
                start = window[0].start
                moved = [Word(word.form, word.start - start, word.end - start, word.protected) for word in window]
                yield Part(start, self.text[start : window[-1].end], moved)


def decide(model: DualModel, settings: Settings, texts: Sequence[str], request: Request) -> list[Decision]:
    lines = [_Line(text, split(text, settings.english)) for text in texts]
    decisions = [_by_its_form(model, settings, line, request) for line in lines]
    if settings.guarded:
        runs = {i: sentences(*line) for i, line in enumerate(lines) if decisions[i].parts}
        opinions = bundled_referee(model.device).read([[lines[i].typed(run) for run in runs[i]] for i in runs])
        for i, answers in zip(runs, opinions, strict=True):
            # The whole line stays, since "I hate this." is no less off limits for having a sentence of its own.
            # The referee cannot tell every warning from mere advice, so no prohibition is turned round.
            forbids = any(is_prohibition(lines[i].words[run]) for run in runs[i])
            if forbids or any(answer.off_limits >= OFF_LIMITS for answer in answers):
                decisions[i] = Decision([], "off limits")
            elif settings.refereed:
                decisions[i] = _by_its_irony(settings, lines[i], runs[i], [a.ironic for a in answers], request)
    return decisions


def _by_its_form(model: DualModel, settings: Settings, line: _Line, request: Request) -> Decision:
    if settings.english and _is_foreign(model, line):
        return Decision([], "another language")
    parts = list(line.parts(slice(None), settings.max_words))
    if not parts or (settings.english and is_markup_or_code(line.text)):
        return Decision([], "not prose")
    return Decision(parts, "no good rewrite" if request.force else "already in style")


def _by_its_irony(settings: Settings, line: _Line, runs: list[slice], irony: list[float], request: Request) -> Decision:
    """To literal, each run of ironic sentences is a part. To ironic, each window that has none."""
    to = settings.styles[request.to]
    threshold = THRESHOLDS[to] if request.threshold is None else request.threshold
    if to == "literal":
        least = min(threshold, max(irony)) if request.force else threshold
        chosen = _joined(runs, [p >= least for p in irony])
    else:
        by_word = [p for run, p in zip(runs, irony, strict=True) for _ in line.words[run]]
        chosen = [
            window
            for window in windows(forms(line.words), settings.max_words)
            if request.force or 1 - max(by_word[window]) >= threshold
        ]
    parts = [part for run in chosen for part in line.parts(run, settings.max_words)]
    return Decision(parts, "no good rewrite" if chosen else "already in style")


def _joined(runs: list[slice], wanted: list[bool]) -> list[slice]:
    """The wanted runs, with neighbours as one."""
    groups = [list(group) for is_wanted, group in groupby(range(len(runs)), wanted.__getitem__) if is_wanted]
    return [slice(runs[group[0]].start, runs[group[-1]].stop) for group in groups]


def _editable(words: list[Word]) -> list[str]:
    return [word.form for word in words if word.form[0].isalpha() and not word.protected]


def _is_foreign(model: DualModel, line: _Line) -> bool:
    if not (plain := _editable(line.words)):  # all of its letters may be in another script
        return any(character.isalpha() and not character.isascii() for character in line.text)
    return is_foreign(plain, sum(len(model.vocabulary.encode_word(form)) == 1 for form in plain))
