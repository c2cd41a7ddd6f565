"""Telling the user how a file was read, where it could have been read in another way."""

import sys

from tqdm import tqdm


def note(message: str) -> None:
    tqdm.write(message, sys.stderr)  # above any progress bar


def warn(message: str) -> None:
    note(f"warning: {message}")
