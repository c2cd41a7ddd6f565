"""The error that users can mend, and how a command reports it."""

from collections.abc import Callable


class InputError(ValueError):
    """A file, option or text that cannot be used. The message names the cause and stands alone."""


Report = Callable[[InputError], None]  # what a reader does with a bad row; if it returns, the row is skipped


def stop(error: InputError) -> None:
    raise error from None


def message(error: BaseException) -> str | None:
    """One line for a failure that is not a bug in the program, and None for any other."""
    if isinstance(error, InputError):
        return f"error: {error}"
    if isinstance(error, FloatingPointError):  # fairseq's word for it
        return "error: training diverged: the gradients are not finite; lower --lr"
    if isinstance(error, OSError) and error.strerror:
        return f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error.strerror}"
    return None
