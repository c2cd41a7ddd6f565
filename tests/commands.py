"""Running the installed commands as a user does."""

import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENV = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "OMP_NUM_THREADS": "1",
    "PYTHONUTF8": "1",
}
PLUGIN = ["--user-dir", "fairseq_irony", "--task", "dual_style"]
SMALL = """
    --encoder-embed-dim 48 --encoder-ffn-embed-dim 96 --decoder-ffn-embed-dim 96 --dropout 0
    --encoder-layers 2 --encoder-shared-layers 1 --decoder-layers 2 --decoder-shared-layers 1
""".split()


def run(*command, lines=(), check=True, cwd=ROOT, **options):
    stdin = "".join(f"{line}\n" for line in lines)
    result = subprocess.run(
        list(map(str, command)),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=ENV,
        cwd=cwd,
        timeout=600,
        **options,
    )
    assert not (check and result.returncode), result.stdout[-2000:] + result.stderr[-4000:]
    return result


def irony(*arguments, **options):
    return run("fairseq-irony", *arguments, **options)


def rewrite(lines, *arguments):
    return irony("rewrite", *arguments, lines=lines).stdout.split("\n")[:-1]


def fairseq(command, *arguments, **options):
    return run(f"fairseq-{command}", *PLUGIN, *arguments, **options)


def train_arguments(data, out, arch, updates, *arguments):
    return [
        *(data, *PLUGIN, "--arch", arch, "--criterion", "denoise_backtranslate", *SMALL, "--batch-size", 16),
        *("--optimizer", "adam", "--lr", 0.004, "--lr-scheduler", "polynomial_decay", "--warmup-updates", 30),
        *("--total-num-update", max(updates, 40), "--max-update", updates, "--backtranslate-after", updates * 4 // 5),
        *("--clip-norm", 5, "--save-dir", out, "--no-epoch-checkpoints", "--log-format", "json", *arguments),
    ]


def fairseq_train(*arguments, **options):
    return run("fairseq-train", *train_arguments(*arguments), **options)


def reinforce(data, out, arch, updates, *arguments, **options):
    return fairseq(
        *("train", data, "--arch", arch, "--criterion", "style_reinforce", *SMALL, "--batch-size", 8),
        *("--optimizer", "adam", "--lr", 0.001, "--max-update", updates, "--clip-norm", 5, "--save-dir", out),
        *("--no-epoch-checkpoints", "--log-format", "json", "--log-interval", 5, *arguments),
        **options,
    )


def printed(result, kind):
    """The texts on fairseq's S-, T-, H- or D- lines: a list for each sentence, in order."""
    found = defaultdict(list)
    for line in result.stdout.split("\n"):
        if match := re.match(rf"{kind}-(\d+)\t", line):
            found[int(match[1])].append(line.split("\t", 2 if kind in "HD" else 1)[-1])
    return [found[number] for number in sorted(found)]


def best(result):
    return [texts[0] for texts in printed(result, "D")]


def assert_refused(result, *causes):
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    last = result.stderr.strip().split("\n")[-1]
    assert last.startswith("error: ")
    for cause in causes:
        assert str(cause) in last
