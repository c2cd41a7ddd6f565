"""A model with its options chosen, and what it answers."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from fairseq_irony.io.rows import Cell


class Answer(NamedTuple):
    cells: Sequence[str]  # for a table, or between tabs; a number is `Unquoted`
    record: dict[str, Any]  # for --json

    def cells_for(self, columns: Sequence[str]) -> list[Cell]:
        """One for each column: a text may have fewer candidates than were asked for, and a blank has no verdict."""
        return [*self.cells, *[None] * (len(columns) - len(self.cells))]


Answerer = Callable[[list[str]], Iterable[Answer]]


class Job(NamedTuple):
    answer: Answerer  # it refuses bad options even when it is given no texts
    columns: Sequence[str]  # the names of its cells
