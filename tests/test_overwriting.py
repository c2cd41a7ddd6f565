"""No command writes over what it did not make."""

import os
import shutil
import stat

import pytest
import torch
import toys
from commands import ROOT
from typer.testing import CliRunner

from fairseq_irony import InputError
from fairseq_irony.atomic import replacing, replacing_files
from fairseq_irony.cli.main import app
from fairseq_irony.training.run_folder import RunFolder

STORED = ROOT / "tests" / "stored" / "format1" / "text_cnn.pt"
ANY_LINE = "--skip rare,polarity,english,length --workers 1"
STAGE_COMMAND = "fairseq-train run/bin --user-dir plugin --save-dir run/checkpoints --stop-time-hours 0.275000\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toys.ENGLISH.write(tmp_path / "text")
    shutil.copy(STORED, "cnn.pt")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def command(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("files", "line", "cause"),
    [
        ({"p/rewards/plan.txt": "mine"}, "train text --out p", "not a run"),
        ({"p/model.pt": "mine", "p/train.log": "fairseq-train bin\n"}, "train text --out p", "not a run"),
        ({}, "train text --out text", "not a run"),
        ({"p/model.pt": "trained", "p/train.log": STAGE_COMMAND}, "train text --out p", "no checkpoint to resume"),
        ({}, "train nowhere --out p", "no such folder"),
        ({"held.csv": "mine"}, "export cnn.pt --out held.csv", "not an exported model"),
        ({"a.txt": "mine"}, f"prepare --rejected a.txt text/test.ironic --out p {ANY_LINE}", "not a list"),
        ({}, f"prepare text/test.ironic --out text --overwrite {ANY_LINE}", "replace this input"),
        ({"p/test.literal": "mine"}, f"prepare text/test.ironic --out p --overwrite {ANY_LINE}", "not written by"),
        (
            {"index.html": "<title>Mine</title>"},
            "evaluate --source text/test.literal --output text/test.ironic --metrics unchanged --report index.html",
            "not an earlier report",
        ),
    ],
)
def test_a_command_refuses_and_changes_nothing(tmp_path, files, line, cause):
    write(tmp_path, files)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=cause):
        command(line)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "line",
    [
        "export cnn.pt --out mine",
        f"prepare text/test.ironic --out p --overwrite --rejected mine {ANY_LINE}",
        "evaluate --source text/test.literal --output text/test.ironic --metrics unchanged --report mine",
    ],
)
def test_a_command_replaces_its_own_output(tmp_path, line):
    assert command(line).exit_code == 0
    first = (tmp_path / "mine").stat().st_ino
    assert command(line).exit_code == 0
    assert (tmp_path / "mine").stat().st_ino != first


def test_export_does_not_replace_a_training_checkpoint():
    state = torch.load("cnn.pt", weights_only=True)
    state["extra_state"]["metrics"] = {}
    torch.save(state, "checkpoint_last.pt")
    with pytest.raises(InputError, match="not an exported model"):
        command("export cnn.pt --out checkpoint_last.pt")


def test_a_run_is_known_by_its_log_and_clears_only_its_own_rewards(tmp_path):
    own = dict.fromkeys(["start_200.pt", "checkpoint_best.pt", "checkpoint_3_100.pt", "done.json"], "")
    mine = dict.fromkeys(["checkpoint_kept.pt", "notes/a.txt"], "mine")
    run = RunFolder(tmp_path / "run")
    write(run.path, {"train.log": STAGE_COMMAND})
    write(run.rewards, own | mine)
    with run.claimed():
        run.clear_rewards()
    assert sorted(path.name for path in run.rewards.iterdir()) == ["checkpoint_kept.pt", "notes"]

    write(run.rewards, {"checkpoint_best.pt": "mine"})
    with pytest.raises(InputError, match="not written by this run"):
        run.clear_rewards()


def test_of_two_runs_into_one_folder_the_later_is_refused(tmp_path):
    with pytest.raises(InputError, match="something else wrote"), replacing_files(tmp_path / "p", ["a"]) as slow:
        (slow / "a").write_text("slow")
        with replacing_files(tmp_path / "p", ["a"]) as fast:
            (fast / "a").write_text("fast")
    assert (tmp_path / "p" / "a").read_text() == "fast"


def test_replacing_keeps_a_files_permissions_and_its_neighbours(tmp_path):
    write(tmp_path, {"a": "old", "a.partial": "mine"})
    (tmp_path / "a").chmod(0o600)
    with replacing(tmp_path / "a") as scratch:
        scratch.write_text("new")
    assert [(tmp_path / name).read_text() for name in ("a", "a.partial")] == ["new", "mine"]
    assert stat.S_IMODE((tmp_path / "a").stat().st_mode) == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with replacing(tmp_path / "pipe") as scratch:
            scratch.write_text("through")
        assert reader.read() == "through"
