"""`fairseq-irony train`: binarise, run `fairseq-train`, and export the best checkpoint."""

import json
import shlex
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from fairseq_irony import pretrained
from fairseq_irony.checkpoints.files import export
from fairseq_irony.data.binarize import binarize, fingerprint
from fairseq_irony.data.corpus import read_manifest
from fairseq_irony.errors import InputError

__all__ = ["binarize", "export", "train"]

# Epochs of a small corpus are too short to validate after, so updates are counted instead.
_RECIPE = """
    --task dual_style --criterion denoise_backtranslate --batch-size 32
    --optimizer adam --adam-betas (0.9,0.98) --clip-norm 5
    --lr 0.002 --lr-scheduler inverse_sqrt --warmup-updates 100
    --validate-interval 1000000 --save-interval 1000000 --no-epoch-checkpoints
    --validate-interval-updates 200 --save-interval-updates 200 --keep-interval-updates 1 --patience 3
    --log-format json --log-interval 10
"""


def train(
    folder: Path,
    out: Path,
    styles: tuple[str, str],
    english: bool,
    vocab_size: int,
    arch: str,
    minutes: float,
    fairseq_options: Sequence[str] = (),
) -> Path:
    """Train until validation stops improving or the time is spent. A second call resumes."""
    data, checkpoints = out / "bin", out / "checkpoints"
    if (checkpoints / "checkpoint_last.pt").exists() and (manifest := read_manifest(data)):
        if (manifest["text"], manifest["english"]) != (fingerprint(folder, styles), english):
            raise InputError(f"{out} holds a run on other text, styles or text rules; choose another --out")
    else:
        binarize(folder, data, styles, english, vocab_size)

    arguments = [
        *(str(data), "--user-dir", str(pretrained.PLUGIN), "--arch", arch, *_RECIPE.split()),
        *("--stop-time-hours", f"{minutes / 60:.6f}", "--save-dir", str(checkpoints)),
        *("--tensorboard-logdir", str(out / "tensorboard"), *fairseq_options),
    ]
    _run_fairseq_train(arguments, out / "train.log")
    best = checkpoints / "checkpoint_best.pt"
    export(best if best.exists() else checkpoints / "checkpoint_last.pt", out / "model.pt")
    return out / "model.pt"


def _run_fairseq_train(arguments: list[str], log_path: Path) -> None:
    """Keep fairseq's whole output in the log, and show its progress and sample rewrites."""
    command = [sys.executable, "-X", "utf8", "-u", "-m", "fairseq_cli.train", *arguments]
    last = deque([""], maxlen=1)
    with (
        log_path.open("a", encoding="utf-8", buffering=1) as log,
        tqdm(desc="training", unit=" updates", disable=None) as bar,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as process,
    ):
        print(shlex.join(["fairseq-train", *arguments]), file=log)
        try:
            for line in process.stdout or ():
                log.write(line)
                last.append(line.strip())
                _show(line.rstrip(), bar)
        except BaseException:
            process.terminate()
            raise
    if process.returncode:
        cause = last[0].partition("error: ")[2] or f"fairseq-train stopped with status {process.returncode}: {last[0]}"
        raise InputError(f"{cause} (see {log_path})")


def _show(line: str, bar: tqdm) -> None:
    *_, logger, message = ["", *line.split(" | ", 3)]
    if logger == "train_inner":
        stats = json.loads(message)
        bar.set_postfix(loss=stats["loss"], refresh=False)
        bar.update(int(stats["num_updates"]) - bar.n)
    elif logger == "valid":
        stats = json.loads(message)
        bar.write(f"update {stats['valid_num_updates']}: validation loss {stats['valid_loss']}", sys.stderr)
    elif logger.startswith("fairseq_irony."):
        bar.write(f"  {message}", sys.stderr)
