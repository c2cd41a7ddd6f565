"""`fairseq-irony distill` for a classifier: the teacher labels the text, and a student learns its probabilities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from fairseq_irony import pretrained
from fairseq_irony.api.detector import Detector
from fairseq_irony.checkpoints.files import export
from fairseq_irony.errors import InputError
from fairseq_irony.io.tables import read_texts
from fairseq_irony.training.fairseq_train import run_stage
from fairseq_irony.training.options import Options, UserOptions, as_options, stage_options
from fairseq_irony.training.run_folder import RunFolder
from fairseq_irony.training.taught import taught_table

BACKBONE = "sentence-transformers/all-MiniLM-L6-v2"
_STUDENTS = ("rcnn_roberta", "text_cnn", "text_lstm")
_FEWEST = 20  # texts to learn from


@dataclass(frozen=True)
class StudentPlan:
    """What the user asked of `distill`, for a classifier."""

    arch: str
    backbone: str | None
    minutes: float
    user: UserOptions = field(default_factory=UserOptions)

    def __post_init__(self) -> None:
        if self.arch not in _STUDENTS:
            raise InputError(f"a classifier's student is one of {', '.join(_STUDENTS)}, not {self.arch!r}")
        if self.backbone and self.arch != "rcnn_roberta":
            raise InputError(f"--arch {self.arch} has no --backbone")

    def options(self, teacher: Detector, texts: int) -> Options:
        """The student has the teacher's labels, and sees a text as the teacher does."""
        derived: dict[str, Any] = {"arch": self.arch, "keep_case": teacher.model.reader.keep_case}
        derived["stop_time_hours"] = f"{self.minutes / 60:.6f}"
        interval = min(500, max(20, texts // 32))  # updates: about a pass over a small corpus
        derived |= {"validate_interval_updates": interval, "save_interval_updates": interval}
        if teacher.labels:
            derived |= {"labels": ",".join(teacher.labels), "soft_labels": True}
        else:
            derived["regression_target"] = True
        if self.arch == "rcnn_roberta":
            derived |= {"backbone": self.backbone or BACKBONE, "no_backbone_dropout": True, "lr": 2e-4}
            if teacher.model.reader.by_sentence:
                derived |= {"by_sentence": True, "max_positions": teacher.model.reader.window}
        return stage_options("student", as_options(derived), self.user)


def read_unlabelled(path: Path, column: str | None) -> list[str]:
    """The distinct texts of a file, or of a folder's train.* files."""
    paths = sorted(path.glob("train.*")) if path.is_dir() else [path]
    if not paths:
        raise InputError(f"{path}: no file train.txt, train.csv or the like")
    texts = dict.fromkeys(text for found in paths for text in read_texts(found, column, "text", "--column"))
    if len(kept := [text for text in texts if text.strip()]) < _FEWEST:
        raise InputError(f"{path}: {len(kept)} different texts are too few; a student needs thousands")
    return kept


def distill(teacher_name: str, teacher_backbone: Path | None, texts: list[str], out: Path, plan: StudentPlan) -> Path:
    """It trains until validation stops improving or the time is spent. A second call resumes."""
    run = RunFolder(out, "distill")
    with run.claimed():
        teacher = Detector.load(teacher_name, backbone=teacher_backbone)
        table = taught_table(pretrained.classifier_path(teacher_name), partial(_answers, teacher), texts, run.path)
        best = run_stage("student", table, run.checkpoints, plan.options(teacher, len(texts)), run.log)
        export(best, run.model, task_state={"threshold": teacher.threshold})
    return run.model


def _answers(teacher: Detector, texts: Sequence[str]) -> Iterator[dict[str, Any]]:
    if teacher.model.reader.by_sentence:
        for text, (verdict, sentences) in zip(texts, teacher.explain(texts), strict=True):
            yield {"text": text, "label": f"{verdict.score:.4f}", "sentences": [s._asdict() for s in sentences]}
    else:
        for text, verdict in zip(texts, teacher.detect(texts), strict=True):
            numbers = verdict.probabilities.values() or [verdict.score]
            yield {"text": text, "label": " ".join(f"{number:.4f}" for number in numbers)}
