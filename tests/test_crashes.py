"""Training that is killed, runs out of disk or diverges, and commands that are cut short."""

import os
import resource
import signal
import subprocess
import time
from random import Random

import pytest
import torch
import toys
from commands import ENV, ROOT, SMALL, assert_refused, fairseq_train, irony, train_arguments
from filelock import FileLock

from fairseq_irony import InputError
from fairseq_irony.atomic import locked
from fairseq_irony.checkpoints import files
from fairseq_irony.training.run_folder import RunFolder

KILLS = int(os.environ.get("KILLS", 3))


def start(*command, **options):
    return subprocess.Popen(list(map(str, command)), env=ENV, cwd=ROOT, text=True, **options)


def test_a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one(english_bin, tmp_path):
    updates = 8 * KILLS
    options = ["--dropout", 0.1, "--save-interval-updates", 2, "--keep-interval-updates", 1, "--valid-lines", 4]
    options += ["--valid-samples", 0, "--batch-size", 64]  # an epoch is 16 updates
    fairseq_train(english_bin, tmp_path / "unbroken", "dual_editor", updates, *options)

    rng, reached, out = Random(0), 0, tmp_path / "killed"
    arguments = train_arguments(english_bin, out, "dual_editor", updates, *options)
    for kill in range(KILLS):
        with start("fairseq-train", *arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            saves = (line for line in process.stdout if "Preparing to save" in line)
            next(saves), next(saves)
            time.sleep(rng.uniform(0, 0.5 if kill % 2 else 0.06))  # the second lands in the save
            process.kill()
        saved = {path.name: files.read(path) for path in out.glob("*.pt")}  # none is damaged
        assert reached < (reached := saved["checkpoint_last.pt"]["optimizer_history"][-1]["num_updates"])
    fairseq_train(english_bin, out, "dual_editor", updates, *options)
    assert not list(out.glob(".*.partial"))
    for name in "checkpoint_last.pt", "checkpoint_best.pt":
        ours, wanted = (files.read(folder / name)["model"] for folder in (out, tmp_path / "unbroken"))
        assert all(torch.equal(ours[key], wanted[key]) for key in wanted)


def test_a_save_that_finds_no_room_names_the_file_and_keeps_the_last(english_bin, tmp_path):
    fairseq_train(english_bin, tmp_path, "dual_editor", 1)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = fairseq_train(
        *(english_bin, tmp_path, "dual_editor", 2),
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
    )
    assert_refused(result, tmp_path, "too large")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_run_that_diverges_leaves_no_model(tmp_path):
    text, out = toys.ENGLISH.write(tmp_path / "text"), tmp_path / "run"
    assert_refused(irony("train", text, "--out", out, "--", *SMALL, "--lr", 1e30, check=False), "diverged")
    assert not (out / "model.pt").exists()


def test_a_run_has_its_folder_to_itself_and_takes_its_child_with_it(tmp_path):
    text, out = toys.ENGLISH.write(tmp_path / "text"), tmp_path / "run"
    options = [*SMALL, "--batch-size", 4, "--validate-interval-updates", 1, "--valid-lines", 1, "--patience", 10**6]
    with start("fairseq-irony", "train", text, "--out", out, "--", *options, stderr=subprocess.PIPE) as process:
        try:
            assert any("validation" in line for line in process.stderr)
            for lock in RunFolder(out).claimed(), locked(out / "checkpoints", "checkpoints"):
                with pytest.raises(InputError, match="another run"), lock:
                    pass
        finally:
            process.kill()
        assert "Traceback" not in process.communicate(timeout=60)[1]
    with RunFolder(out).claimed(), FileLock(out / "checkpoints" / ".checkpoints.lock", timeout=60):  # the child's
        pass


def test_a_closed_pipe_and_an_interrupt_end_quietly():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    for interrupt in False, True:
        # A test run in the background would hand down an ignored SIGINT.
        heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        with start("fairseq-irony", "detect", "--model", "small", **pipes, **heed) as process:
            print("One line.", file=process.stdin, flush=True)
            assert process.stdout.readline()
            if interrupt:
                process.send_signal(signal.SIGINT)
            else:
                process.stdout.close()
                print("Another.", file=process.stdin, flush=True)
            assert process.wait(60) != 0
            assert process.stderr.read().strip() == ""
