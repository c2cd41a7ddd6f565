"""From what a caller passes, be it a list, an array or a table's column, to one answer for each text."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from tqdm import tqdm

from fairseq_irony.io.lines import check_length

Answer = TypeVar("Answer")
_AT_ONCE = 256  # texts, between two steps of the progress bar


def answer_each(texts: Iterable[str], answer: Callable[[list[str]], list[Answer]], progress: bool) -> list[Answer]:
    """`answer` sees only the texts that are there. A missing value gets None; a list of strings has none."""
    values = _checked(texts)
    present = [value for value in values if value is not None]
    answers = iter(_with_progress(present, answer) if progress and present else answer(present))
    results: list[Any] = [None if value is None else next(answers) for value in values]
    return results


def _checked(texts: Iterable[Any]) -> list[str | None]:
    if isinstance(texts, str):
        raise TypeError("give a list of texts, not one string")
    # Iterating over a table would give the names of its columns, or its rows.
    if isinstance(texts, Mapping) or len(getattr(texts, "shape", ())) > 1 or hasattr(type(texts), "columns"):
        raise TypeError(f'give one column of texts, as in table["text"], not a whole {type(texts).__name__}')
    values: list[str | None] = []
    for number, text in enumerate(texts):
        if isinstance(text, str):
            check_length(text, f"texts[{number}]")
            values.append(text)
        elif _is_missing(text):
            values.append(None)
        else:
            raise TypeError(f"texts[{number}] is {text!r}, not a string")
    return values


def _is_missing(value: Any) -> bool:
    """None, a NaN of any type, or pandas' NA, which is known by name so that pandas need not be installed."""
    if value is None or type(value).__name__ == "NAType":
        return True
    return not isinstance(value, Iterable) and bool(value != value)


def _with_progress(texts: list[str], answer: Callable[[list[str]], list[Answer]]) -> list[Answer]:
    answers: list[Answer] = []
    with tqdm(total=len(texts), unit=" texts") as bar:
        for start in range(0, len(texts), _AT_ONCE):
            part = texts[start : start + _AT_ONCE]
            answers += answer(part)
            bar.update(len(part))
    return answers
