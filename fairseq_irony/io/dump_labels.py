"""Which column of a dump says whether a text is ironic, and what it says."""

import re
from collections.abc import Mapping, Sequence

from fairseq_irony.errors import InputError
from fairseq_irony.io.labelled import label_key
from fairseq_irony.io.notes import note, warn
from fairseq_irony.io.rows import name_key

_IRONY = r"iron(y|ic)|sarc(as(m|tic))?"
_IRONY_NAMES = ("ironic", "sarcastic", "isironic", "issarcastic", "irony", "sarcasm", "isirony", "issarcasm")
_names_labels = re.compile(rf"(.*[ _.-])?(labels?|gold|{_IRONY})([ _.-].*)?|class|category|target|y").fullmatch
_WORDS = {True: re.compile(_IRONY), False: re.compile(rf"literal|regular|(not?|non)[ _-]?({_IRONY})")}
_FLAGS = {True: re.compile("1|true|yes"), False: re.compile("0|false|no")}


def _meaning(label: str, spellings: Mapping[bool, re.Pattern[str]]) -> bool | None:
    key = label_key(label)
    return next((ironic for ironic, pattern in spellings.items() if pattern.fullmatch(key)), None)


def is_irony_word(label: str) -> bool:
    return _meaning(label, _WORDS) is not None


def is_ironic(label: str, where: str) -> bool | None:
    """None for an empty cell, which leaves the line to the classifier."""
    ironic = _meaning(label, _WORDS if is_irony_word(label) else _FLAGS)
    if ironic is None and label.strip():
        raise InputError(f"{where}: unknown label {label!r}; use ironic and literal, or 1 and 0")
    return ironic


def choose_labels(columns: Mapping[str, Sequence[str]], file: str, flags_count: bool) -> str | None:
    """Given each column's first cells, one whose name or cells say that it is about irony.

    0 and 1 may as well be sentiment, so other columns that could be labels only get a warning. Without `flags_count`,
    it takes a telling name for that, since a platform's JSON is full of true and false.
    """
    named = {re.sub(r"[ _-]", "", name_key(name)): name for name in columns}
    sure = [named[key] for key in _IRONY_NAMES if key in named]
    possible = []
    for name, cells in columns.items():
        filled = [cell for cell in cells if cell.strip()]
        has_name = bool(_names_labels(name_key(name)))
        has_words = 2 * sum(map(is_irony_word, filled)) > len(filled)
        has_flags = bool(filled) and all(_meaning(cell, _FLAGS) is not None for cell in filled)
        if has_words and (has_name or name.isdecimal()):
            sure.append(name)
        elif has_name or has_words or (has_flags and flags_count):
            possible.append(name)
    if sure:
        note(f"{file}: labels in column {sure[0]}")
        return sure[0]
    for name in possible:
        warn(f"{file}: column {name!r} is not used; if it says which lines are ironic, give --label-column {name!r}")
    return None
