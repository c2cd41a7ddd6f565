"""Decide, then edit: which parts of a line go to the rewriter, or why none does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from fairseq_irony.decoding.referee import bundled_referee
from fairseq_irony.errors import InputError
from fairseq_irony.text.cautions import is_prohibition
from fairseq_irony.text.language import is_foreign
from fairseq_irony.text.opinion import Opinion
from fairseq_irony.text.settings import Settings
from fairseq_irony.text.taste import knows_line
from fairseq_irony.text.verbatim import is_markup_or_code
from fairseq_irony.text.windows import sentences, windows
from fairseq_irony.text.words import Word, forms, split
from fairseq_irony.tokens.writer import Writer

Reason = Literal["another language", "not prose", "off limits", "already in style", "no good rewrite"]

# The referee's probabilities that a sentence is off limits. They are low, since a miss does harm and a false alarm
# only leaves a sentence as it was.
DELICATE = 0.03  # from here, only an added remark may make it ironic
OFF_LIMITS = 0.09  # it stays, and so do its neighbours: "I hate this." may be about it
SURELY_OFF_LIMITS = 0.8  # the whole line stays
NEIGHBOURS = 2  # sentences on either side

# Its probability from which a sentence is in the other style.
THRESHOLDS = {"literal": 0.7, "ironic": 0.3}  # by target style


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
    is_delicate: bool = False  # it may be a warning, so irony must not reverse it


class Decision(NamedTuple):
    parts: list[Part]
    reason: Reason  # why the line stays, if no part changes


class _Line(NamedTuple):
    text: str
    words: list[Word]

    def typed(self, run: slice) -> str:
        return self.text[self.words[run.start].start : self.words[run.stop - 1].end]

    def parts(self, run: slice, size: int, is_delicate: bool = False) -> Iterator[Part]:
        """`run` in windows, without those that have no word to edit."""
        words = self.words[run]
        for window in (words[window] for window in windows(forms(words), size)):
            if _editable(window):
                start = window[0].start
                moved = [Word(word.form, word.start - start, word.end - start, word.protected) for word in window]
                yield Part(start, self.text[start : window[-1].end], moved, is_delicate)


def decide(model: Writer, settings: Settings, texts: Sequence[str], request: Request) -> list[Decision]:
    lines = [_Line(text, split(text, settings.english)) for text in texts]
    refusals = [_refusal_by_form(model, settings, line) for line in lines]
    prose = [line for line, refusal in zip(lines, refusals, strict=True) if not refusal]
    decisions = _guarded(model, settings, prose, request) if settings.guarded else _whole(settings, prose, request)
    return [Decision([], refusal) if refusal else next(decisions) for refusal in refusals]


def are_off_limits(texts: Sequence[str], device: str) -> list[bool]:
    """Whether the referee takes any sentence of each English text for off limits."""
    lines = [_Line(text, split(text, english=True)) for text in texts]
    return [any(one.off_limits >= OFF_LIMITS for one in opinions) for _, opinions in _read(lines, device)]


def _read(lines: list[_Line], device: str) -> Iterator[tuple[list[slice], list[Opinion]]]:
    """For each line, its sentences and the referee's opinion of each."""
    all_runs = [sentences(*line) for line in lines]
    typed = [[line.typed(run) for run in runs] for line, runs in zip(lines, all_runs, strict=True)]
    return zip(all_runs, bundled_referee(device).read(typed), strict=True)


def _refusal_by_form(model: Writer, settings: Settings, line: _Line) -> Reason | None:
    if settings.english and _is_foreign(model, line):
        return "another language"
    if not _editable(line.words) or (settings.english and is_markup_or_code(line.text)):
        return "not prose"
    return None


def _whole(settings: Settings, lines: list[_Line], request: Request) -> Iterator[Decision]:
    for line in lines:
        yield Decision(list(line.parts(slice(None), settings.max_words)), _models_reason(request))


def _models_reason(request: Request) -> Reason:
    """Why a line stays, where the rewriter itself tells the styles apart."""
    return "no good rewrite" if request.force else "already in style"


def _guarded(model: Writer, settings: Settings, lines: list[_Line], request: Request) -> Iterator[Decision]:
    for line, (runs, opinions) in zip(lines, _read(lines, str(model.device)), strict=True):
        risks = _by_word(runs, _risks(line, runs, opinions))
        if settings.refereed and not knows_line(settings.taste, forms(line.words), request.to):
            wanted = _in_other_style(settings, line, runs, [opinion.ironic for opinion in opinions], request)
        else:
            wanted = list(windows(forms(line.words), settings.max_words))
        allowed = [run for run in wanted if max(risks[run]) < OFF_LIMITS]

        if min(risks) >= OFF_LIMITS or (wanted and not allowed):
            yield Decision([], "off limits")
        elif not wanted:
            yield Decision([], "already in style")
        else:
            parts = [p for run in allowed for p in line.parts(run, settings.max_words, max(risks[run]) >= DELICATE)]
            yield Decision(parts, "no good rewrite" if settings.refereed else _models_reason(request))


def _risks(line: _Line, runs: list[slice], opinions: list[Opinion]) -> list[float]:
    """For each sentence, the highest probability of being off limits that reaches it."""
    own = [opinion.off_limits for opinion in opinions]
    if max(own) >= SURELY_OFF_LIMITS:
        return [1.0] * len(own)
    # The referee cannot tell every warning from mere advice, so no prohibition is turned round.
    own = [1.0 if is_prohibition(line.words[run]) else p for run, p in zip(runs, own, strict=True)]
    return [max(own[max(0, i - NEIGHBOURS) : i + NEIGHBOURS + 1]) for i in range(len(own))]


def _in_other_style(
    settings: Settings, line: _Line, runs: list[slice], irony: list[float], request: Request
) -> list[slice]:
    """To literal, each run of ironic sentences. To ironic, each window that has none."""
    to = settings.styles[request.to]
    threshold = THRESHOLDS[to] if request.threshold is None else request.threshold
    if to == "literal":
        least = min(threshold, max(irony)) if request.force else threshold
        return _joined(runs, [p >= least for p in irony])
    by_word, every = _by_word(runs, irony), windows(forms(line.words), settings.max_words)
    return [window for window in every if request.force or 1 - max(by_word[window]) >= threshold]


def _by_word(runs: list[slice], by_sentence: list[float]) -> list[float]:
    return [value for run, value in zip(runs, by_sentence, strict=True) for _ in range(run.start, run.stop)]


def _joined(runs: list[slice], wanted: list[bool]) -> list[slice]:
    """The wanted runs, with neighbours as one."""
    groups = [list(group) for is_wanted, group in groupby(range(len(runs)), wanted.__getitem__) if is_wanted]
    return [slice(runs[group[0]].start, runs[group[-1]].stop) for group in groups]


def _editable(words: list[Word]) -> list[str]:
    return [word.form for word in words if word.form[0].isalpha() and not word.protected]


def _is_foreign(model: Writer, line: _Line) -> bool:
    if not (plain := _editable(line.words)):  # all of its letters may be in another script
        return any(character.isalpha() and not character.isascii() for character in line.text)
    return is_foreign(plain, sum(len(model.vocabulary.encode_word(form)) == 1 for form in plain))
