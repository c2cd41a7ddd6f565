"""How much one request may ask for."""

from collections.abc import Iterable
from typing import TypeVar

from fairseq_irony.errors import InputError

JSON_BYTES = 1_000_000
TABLE_BYTES = 10_000_000
TEXTS = 20_000
CHARACTERS = 5_000_000  # an answer holds its text up to `nbest` times, so a text counts that often
UPLOAD_SECONDS = 60  # or stalled clients would keep their places in the queue for ever
QUEUE = 64  # requests, by default

Place = TypeVar("Place")


class TooLarge(InputError):
    """A request past one of these limits."""


def within_limits(texts: Iterable[tuple[Place, str]], nbest: int) -> list[tuple[Place, str]]:
    """Texts, each with its row or number. Reading stops at the first that is past a limit."""
    taken, characters = [], 0
    for place, text in texts:
        taken.append((place, text))
        characters += len(text) * nbest
        if len(taken) > TEXTS:
            raise TooLarge(f"over the limit of {TEXTS:,} texts or rows; send fewer, or use the command")
        if characters > CHARACTERS:
            raise TooLarge(f"over the limit of {CHARACTERS:,} characters, times nbest; send fewer, or use the command")
    return taken
