"""`--lr-scheduler timed_decay`, under fairseq-train."""

import json

import pytest
from commands import SMALL, assert_refused, fairseq

from fairseq_irony.checkpoints import files

PEAK = 0.004


def train(data, out, updates, *options, **how):
    quick = ["--log-interval", 1, "--disable-validation", "--no-epoch-checkpoints"]
    return fairseq(
        *("train", data, "--arch", "dual_editor", "--criterion", "denoise_backtranslate", *SMALL, *quick),
        *("--optimizer", "adam", "--lr", PEAK, "--lr-scheduler", "timed_decay", "--max-update", updates),
        *("--batch-size", 4, "--save-dir", out, "--log-format", "json", *options),
        **how,
    )


def shares_of_the_peak(result):
    logged = [line.split(" | ", 3)[-1] for line in result.stdout.split("\n") if " | train_inner | " in line]
    return [float(json.loads(line)["lr"]) / PEAK for line in logged]


def test_the_rate_rises_and_falls_with_the_updates(english_bin, tmp_path):
    result = train(english_bin, tmp_path, 10, "--warmup-updates", 3, "--stop-time-hours", 1000)
    assert shares_of_the_peak(result) == pytest.approx([0.5, 0.75, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0])


def test_the_rate_follows_the_time_of_all_resumed_runs(english_bin, tmp_path):
    train(english_bin, tmp_path, 1)
    state = files.read(path := tmp_path / "checkpoint_last.pt")
    state["extra_state"]["previous_training_time"] = 75 * 3600
    files.save(state, path)
    result = train(english_bin, tmp_path, 5, "--stop-time-hours", 100)
    assert shares_of_the_peak(result) == pytest.approx([0.25, 0.25, 0.2, 0], abs=0.001)


def test_a_run_without_an_end_is_refused(english_bin, tmp_path):
    assert_refused(train(english_bin, tmp_path, 0, check=False), "--max-update or --stop-time-hours")
