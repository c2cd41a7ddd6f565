"""A table that was sent, read and written by the code that does so for the commands."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

from fairseq_irony.answers.job import Answer
from fairseq_irony.errors import InputError
from fairseq_irony.io.output import write_table
from fairseq_irony.io.source import reading_as
from fairseq_irony.io.tables import open_table
from fairseq_irony.serving.limits import within_limits
from fairseq_irony.serving.schemas import TableRequest

_WARNING = "warning: "
_LONGEST_WARNING = 500  # characters; they travel in a header


class Upload:
    """Its files are in `folder`, under names that the client has no say in.

    Make only one at a time: the readers warn on standard error, which the whole process shares.
    """

    def __init__(self, content: bytes, asked: TableRequest, folder: Path) -> None:
        self._folder = folder
        self._out = folder / f"answered.{asked.format}"
        path = folder / f"table.{asked.format}"
        path.write_bytes(content)
        with self._hiding_folder(), reading_as(asked.encoding), redirect_stderr(io.StringIO()) as printed:
            self._table = open_table(path, asked.column, "the option column")
            self._rows = within_limits(self._table, asked.nbest)

        self.texts = [text for _, text in self._rows]
        lines = self._without_folder(printed.getvalue()).splitlines()
        self.warnings = [line.removeprefix(_WARNING)[:_LONGEST_WARNING] for line in lines if line.startswith(_WARNING)]

    def with_columns(self, columns: Sequence[str], answers: Sequence[Answer]) -> bytes:
        added = ((row, answer.cells_for(columns)) for (row, _), answer in zip(self._rows, answers, strict=True))
        with self._hiding_folder():
            write_table(self._table, self._out, columns, added)
        return self._out.read_bytes()

    @contextmanager
    def _hiding_folder(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise type(error)(self._without_folder(str(error))) from None

    def _without_folder(self, message: str) -> str:
        return message.replace(f"{self._folder}{os.sep}", "")
