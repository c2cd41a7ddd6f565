"""The account of a `prepare` run: how many lines each step dropped, and which."""

import csv
import sys
from collections import Counter
from typing import Any, TextIO

from tqdm import tqdm

from fairseq_irony.corpus.steps import FILTERS, UNREADABLE
from fairseq_irony.errors import InputError
from fairseq_irony.io.tables import as_text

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
            tqdm.write(f"skipped {error}", sys.stderr)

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
