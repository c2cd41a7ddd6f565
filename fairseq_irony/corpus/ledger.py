"""The account of a `prepare` run: how many lines each step dropped, and which."""

import csv
from collections import Counter
from typing import Any, TextIO

from fairseq_irony.corpus.steps import FILTERS, UNREADABLE
from fairseq_irony.errors import InputError
from fairseq_irony.io.notes import note
from fairseq_irony.io.rows import as_text

_SHOWN = 5  # bad rows on standard error


class Ledger:
    def __init__(self, rejected: TextIO | None) -> None:
        self.dropped: Counter[str] = Counter()
        self.kept: Counter[str] = Counter()  # by file
        self.labelled: Counter[str] = Counter()
        self._writer = rejected and csv.writer(rejected, delimiter="\t", lineterminator="\n")
        self._write("step", "where", "text")

    def drop(self, step: str, where: str, text: str) -> None:
        self.dropped[step] += 1
        self._write(step, where, text)

    def report(self, error: InputError) -> None:
        where, _, cause = str(error).partition(": ")
        self.drop(UNREADABLE, where, cause)
        if self.dropped[UNREADABLE] <= _SHOWN:
            note(f"skipped {error}")

    def why_none_is_left(self) -> str:
        """The steps that dropped the most."""
        worst = ", ".join(f"{step} dropped {count:,}" for step, count in self.dropped.most_common(3))
        hint = "; --skip STEP switches one off" if self.dropped.keys() & FILTERS else ""
        return worst + hint or "the input holds no text"

    def summary(self) -> dict[str, Any]:
        return {
            "read": self.dropped.total() + self.kept.total(),
            "dropped": {step: self.dropped[step] for step in (UNREADABLE, *FILTERS)},
            "labelled_by": {source: self.labelled[source] for source in ("file or hashtag", "classifier")},
            "kept": dict(sorted(self.kept.items())),
        }

    def _write(self, *cells: str) -> None:
        if self._writer:
            self._writer.writerow(map(as_text, cells))


def as_table(summary: dict[str, Any]) -> str:
    left = summary["read"]
    rows = [f"{'step':16}{'dropped':>10}{'left':>12}", f"{'read':16}{'':10}{left:12,}"]
    for step, count in summary["dropped"].items():
        left -= count
        rows.append(f"{step:16}{count:10,}{left:12,}   {FILTERS.get(step, 'a bad row')}")
    return "\n".join([*rows, "", *(f"{name:26}{count:12,}" for name, count in summary["kept"].items())])
