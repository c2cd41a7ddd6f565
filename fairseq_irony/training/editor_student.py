"""`fairseq-irony distill` for a rewriter: the teacher rewrites unpaired text, and a fast editor learns those pairs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from fairseq_irony.api.rewriter import Rewriter
from fairseq_irony.errors import InputError
from fairseq_irony.io.lines import read_lines
from fairseq_irony.training.plan import Plan
from fairseq_irony.training.rewriter import train_in
from fairseq_irony.training.run_folder import RunFolder, write_lines
from fairseq_irony.training.taught import taught_table

LINES = 10_000  # of each style, by default
_FEWEST, _BLOCK = 20, 128  # lines: of each style to learn from, and to rewrite between two saves
Question = tuple[int, str]  # the style to write, and a line of the other


def distill(teacher_path: Path, teacher_backbone: Path | None, folder: Path, lines: int, out: Path, plan: Plan) -> Path:
    """It trains until validation stops improving or the time is spent. A second call resumes."""
    questions = [(1 - side, line) for side in (0, 1) for line in _read_style(folder, plan.styles, side, lines)]
    run = RunFolder(out, "distill")
    with run.claimed():
        teacher = Rewriter.load(teacher_path, backbone=teacher_backbone)
        table = taught_table(teacher_path, partial(_answers, teacher), questions, run.path, _BLOCK)
        _write_pairs(table, run.text, plan.styles)
        settings = teacher.settings
        inherited: dict[str, Any] = {
            "directed_pairs": True,
            "max_words": settings.max_words,
            "refereed": settings.refereed,
        }
        if settings.writable:
            write_lines(run.writable, settings.writable.split())
            inherited |= {"writable_words": run.writable}
        del teacher  # its memory is free for the student
        train_in(run, run.text, replace(plan, task_options=inherited))
    return run.model


def _read_style(folder: Path, styles: tuple[str, str], side: int, most: int) -> list[str]:
    path = folder / f"train.{styles[side]}"
    if not path.is_file():
        raise InputError(f"{path}: no such file; the teacher's styles are {','.join(styles)}")
    lines = list(dict.fromkeys(line for line in read_lines(path) if line.strip()))
    if len(lines) < _FEWEST:
        raise InputError(f"{path}: {len(lines)} different lines are too few; a student needs thousands")
    return Random(1).sample(lines, min(most, len(lines)))


def _answers(teacher: Rewriter, questions: Sequence[Question]) -> Iterator[dict[str, Any]]:
    rewrites = [
        iter(teacher.rewrite([line for to, line in questions if to == side], style))
        for side, style in enumerate(teacher.styles)
    ]
    for to, line in questions:
        yield {"to": teacher.styles[to], "text": line, "rewrite": next(rewrites[to])}


def _write_pairs(table: Path, folder: Path, styles: tuple[str, str]) -> None:
    folder.mkdir(exist_ok=True)
    rows = [json.loads(row) for row in table.read_bytes().splitlines()]
    for source, target in styles, styles[::-1]:
        for style, field in (source, "text"), (target, "rewrite"):
            write_lines(
                folder / f"train.{source}-{target}.{style}", [row[field] for row in rows if row["to"] == target]
            )
