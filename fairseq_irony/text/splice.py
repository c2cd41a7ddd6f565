"""Putting edits back into the text as it was typed."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from fairseq_irony.text.edits import Edit
from fairseq_irony.text.words import UNSPACED, Word

_NO_SPACE = rf"{UNSPACED}\s\u3000-\u303f\uff00-\uff65"
_joins_left = regex.compile(rf"[{_NO_SPACE}\p{{Pe}}\p{{Pf}}\p{{Terminal_Punctuation}}…]", regex.V1).match
_joins_right = regex.compile(rf"[{_NO_SPACE}\p{{Ps}}\p{{Pi}}¿¡]", regex.V1).match
_is_frown = regex.compile(r"[:;=].*[(\[{]").fullmatch  # its bracket opens nothing
_is_mark = regex.compile(r"[^\w@#]").match
_is_stop = regex.compile(r"[.!?]+").fullmatch
_ends_in_a_spaced_stop = regex.compile(r"\s[.!?]+$").search


def splice(text: str, words: Sequence[Word], edits: Sequence[Edit]) -> str:
    """`text` with the edits made. Only the edited words and the spaces beside them can differ."""
    parts, done = [], 0
    for edit in edits:
        before = words[edit.start - 1] if edit.start else None
        after = words[edit.end] if edit.end < len(words) else None
        left = before.end if before else words[0].start
        right = after.start if after else words[-1].end
        parts += [text[done:left], _filling(_typed(text, before), text[left:right], _typed(text, after), edit.words)]
        done = right
    return "".join(parts) + text[done:]


def _typed(text: str, word: Word | None) -> str:
    return text[word.start : word.end] if word else ""


def usual_space(left: str, right: str) -> str:
    """The usual spacing between two words."""
    leans_right = bool(left) and _joins_right(left[-1]) and not _is_frown(left)
    return "" if not left or not right or leans_right or _joins_left(right) else " "


def _filling(before: str, old: str, after: str, words: Sequence[str]) -> str:
    """What stands between the kept words `before` and `after`, where `old` stood with its spaces."""
    gone = old.strip()
    lead, trail = old[: len(old) - len(old.lstrip())], old[len(old.rstrip()) :]
    if not words:
        # A quote or full stop that leaned on the deleted word now leans on the next one.
        leaned = (not lead and not _is_mark(gone[0])) or (not trail and not _is_mark(gone[-1]))
        return "" if leaned or not before or not after else lead or trail or usual_space(before, after)

    spaces = [usual_space(left, right) for left, right in pairwise([before, *words])]  # one before each word
    if _is_stop(words[-1]) and _ends_in_a_spaced_stop(gone) and (before or words[1:]):
        spaces[-1] = " "  # as in French and in tokenised text
    new = words[0] + "".join(space + word for space, word in zip(spaces[1:], words[1:], strict=True))
    usual_lead, usual_trail = spaces[0], usual_space(new, after)
    if gone:
        # The typed spacing holds wherever a word replaces a word, or a mark a mark.
        lead = lead if bool(_is_mark(gone[0])) == bool(_is_mark(new[0])) else usual_lead
        trail = trail if bool(_is_mark(gone[-1])) == bool(_is_mark(new[-1])) else usual_trail
    elif old:
        lead, trail = (old, usual_trail) if usual_lead else ("", old)
    elif before and after and _is_mark(after):
        lead, trail = usual_lead, ""
    else:
        lead, trail = ("" if after else usual_lead), usual_trail
    return lead + new + trail
