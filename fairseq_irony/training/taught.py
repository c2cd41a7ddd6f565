"""A teacher's answers for `distill`. It may need hours, so each block is saved as soon as it is done."""

import json
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from fairseq_irony.errors import InputError

Question = TypeVar("Question")


def taught_table(
    teacher: Path,
    answer: Callable[[Sequence[Question]], Iterable[dict[str, Any]]],
    questions: Sequence[Question],
    folder: Path,
    block_size: int = 512,
) -> Path:
    """A file in `folder` with a line of JSON for each question. `teacher` is the checkpoint behind `answer`."""
    fingerprint = sha256(teacher.read_bytes() + json.dumps(questions).encode()).hexdigest()[:12]
    table = folder / f"taught.{fingerprint}.jsonl"
    if any(path != table for path in folder.glob("taught.*.jsonl")):
        raise InputError(f"{folder} holds a run with another teacher or other text; choose another --out")
    with table.open("a+b") as file, tqdm(desc="teacher", total=len(questions), unit=" texts", disable=None) as progress:
        file.seek(0)
        whole_rows = [len(row) for row in file if row.endswith(b"\n")]
        file.truncate(sum(whole_rows))  # a killed run may have left half a row
        progress.update(len(whole_rows))
        for start in range(len(whole_rows), len(questions), block_size):
            block = questions[start : start + block_size]
            file.write("".join(json.dumps(row) + "\n" for row in answer(block)).encode())
            file.flush()
            progress.update(len(block))
    return table
