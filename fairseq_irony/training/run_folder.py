"""The folder of a run of `train` or `distill`: what is where, and making sure that all of it is the run's own."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fairseq_irony.atomic import holds_files, locked
from fairseq_irony.errors import InputError

_MARK = ".fairseq-irony-run"
_is_stage_command = re.compile(rb"fairseq-train .* --user-dir .* --save-dir .* --stop-time-hours ").match


class RunFolder:
    def __init__(self, path: Path, command: str = "train") -> None:
        self.path, self.command = path, command
        self.data = path / "bin"
        self.checkpoints = path / "checkpoints"
        self.classifiers = path / "classifiers"
        self.rewards = path / "rewards"
        self.tensorboard = path / "tensorboard"
        self.log = path / "train.log"
        self.text = path / "text"  # a teacher's rewrites, as pairs
        self.writable = path / "writable.txt"
        self.last = self.checkpoints / "checkpoint_last.pt"
        self.model = path / "model.pt"
        self.report = path / "report.txt"

    @property
    def is_resumable(self) -> bool:
        return self.last.exists()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Take the folder for this process alone, if it is new, empty or an earlier run."""
        if holds_files(self.path) and not self._is_run():
            raise InputError(f"{self.path}: not empty, and not a run of `{self.command}`; choose another --out")
        if self.model.exists() and not self.is_resumable:
            raise InputError(f"{self.path}: holds a model, and no checkpoint to resume from; choose another --out")
        is_new, mark = not self.path.exists(), self.path / _MARK
        with locked(self.path, "train") as lock:
            try:
                mark.write_text(self.command)
                yield
            finally:
                if not holds_files(self.path):  # it failed before it wrote anything, so leave no trace
                    with suppress(OSError):
                        mark.unlink()
                        lock.unlink()
                        if is_new:
                            self.path.rmdir()

    def clear_rewards(self) -> None:
        """Delete the reward stage's own files, which came from an earlier pre-trained model."""
        self.rewards.mkdir(exist_ok=True)
        starts = [path for path in self.rewards.iterdir() if re.fullmatch(r"start_\d+\.pt", path.name)]
        saved = [path for path in self.rewards.iterdir() if _is_stage_file(path.name)]
        if saved and not starts:
            raise InputError(f"{saved[0]}: not written by this run; move it")
        for path in *saved, *starts:
            path.unlink()

    def _is_run(self) -> bool:
        """By its mark, or else by its log: a hidden file is easily lost in a copy."""
        if (mark := self.path / _MARK).exists():
            return (mark.read_text() or "train") == self.command
        if not self.log.is_file():
            return False
        with self.log.open("rb") as log:
            is_run = bool(_is_stage_command(log.readline(1 << 16)))
        is_distilled = any(self.path.glob("taught.*.jsonl"))
        return is_run and is_distilled == (self.command == "distill")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """With a byte-order mark, so that it is read as UTF-8 whatever --encoding says of the user's own files."""
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8-sig")


def _is_stage_file(name: str) -> bool:
    return bool(re.fullmatch(r"done\.json|checkpoint(_best|_last|[\d_]+|\.best_.*)\.pt", name))
