"""Running `fairseq-train` as a stage: its whole output goes to a log, and its progress to the terminal."""

import json
import shlex
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

from tqdm import tqdm

from fairseq_irony import pretrained
from fairseq_irony.atomic import replacing
from fairseq_irony.errors import InputError
from fairseq_irony.training.options import Options, from_arguments, to_arguments

_SHOWN = ("loss", "accuracy", "reward", "edit", "self_gm", "unchanged")
# Python puts the working folder on its path, as "". There a user's `random.py`, or a checkout, would hide a module.
_CHILD = "import sys; sys.path = list(filter(None, sys.path)); from fairseq_irony.training.child import main; main()"


def run_stage(name: str, data: Path, save_dir: Path, options: Options, log: Path) -> Path:
    """The stage's best checkpoint. It resumes if it was stopped, and is skipped if it ended under the same options."""
    arguments, done = to_arguments(options), save_dir / "done.json"
    if not _ended_under(arguments, done):
        done.unlink(missing_ok=True)
        _run(name, [str(data), "--user-dir", str(pretrained.PLUGIN), "--save-dir", str(save_dir), *arguments], log)
        with replacing(done) as scratch:
            scratch.write_text(json.dumps(arguments), "utf-8")
    best = save_dir / "checkpoint_best.pt"
    return best if best.exists() else save_dir / "checkpoint_last.pt"


def _ended_under(arguments: list[str], done: Path) -> bool:
    """The order of the options does not count, and nor does TensorBoard's folder, which moves with the run's."""
    try:
        earlier = json.loads(done.read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    then, now = (from_arguments(words) | {"tensorboard-logdir": None} for words in (earlier, arguments))
    return then == now


def _run(name: str, arguments: list[str], log_path: Path) -> None:
    """The child ends when its standard input closes, so it outlives neither this function nor this process."""
    command = [sys.executable, "-X", "utf8", "-u", "-c", _CHILD, *arguments]
    last = ""
    with (
        log_path.open("a", encoding="utf-8", buffering=1) as log,
        tqdm(desc=name, unit=" updates", disable=None) as bar,
        Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, encoding="utf-8") as process,
    ):
        print(shlex.join(["fairseq-train", *arguments]), file=log)
        for line in process.stdout or ():
            log.write(line)
            last = line.strip()
            _show(name, line.rstrip(), bar)
    if process.returncode:
        cause = last.partition("error: ")[2] or f"fairseq-train stopped with status {process.returncode}: {last}"
        raise InputError(f"{cause} (see {log_path})")


def _show(name: str, line: str, bar: tqdm) -> None:
    *_, logger, message = ["", *line.split(" | ", 3)]
    if logger in ("train_inner", "valid") and not message.startswith("{"):  # the user chose another --log-format
        bar.write(f"{name}: {message}", sys.stderr)
    elif logger == "train_inner":
        stats = json.loads(message)
        bar.set_postfix(loss=stats["loss"], refresh=False)
        bar.update(int(stats["num_updates"]) - bar.n)
    elif logger == "valid":
        stats = json.loads(message)
        scores = ", ".join(f"{key} {stats[f'valid_{key}']}" for key in _SHOWN if f"valid_{key}" in stats)
        bar.write(f"{name}, update {stats['valid_num_updates']}: validation {scores}", sys.stderr)
    elif logger in ("fairseq_irony.samples", "fairseq_irony.data.folder"):
        bar.write(f"  {message}", sys.stderr)
