"""The options that `train` gives each stage."""

import json
import re

import pytest
import toys
from commands import ROOT
from typer.testing import CliRunner

from fairseq_irony import InputError
from fairseq_irony.cli.main import app
from fairseq_irony.training import fairseq_train, rewriter
from fairseq_irony.training.options import from_arguments

STORED = ROOT / "tests" / "stored" / "format1" / "dual_editor.pt"


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Runs the command with a stand-in for fairseq-train, and returns the options of each stage that ran."""
    monkeypatch.chdir(tmp_path)
    toys.ENGLISH.write(tmp_path / "text")
    ran = {}

    def stand_in(name, arguments, log):
        options = ran[name] = {key: " ".join(values) for key, values in from_arguments(arguments[1:]).items()}
        (tmp_path / options["save-dir"]).mkdir(exist_ok=True)
        (tmp_path / options["save-dir"] / "checkpoint_last.pt").write_bytes(STORED.read_bytes())

    def run(line="", config=""):
        ran.clear()
        (tmp_path / "run.toml").write_text(config)
        command = f"train text --out run --backbone none --rewards style,sentiment --config run.toml {line}"
        CliRunner().invoke(app, command.split(), catch_exceptions=False)
        return dict(ran)

    monkeypatch.setattr(fairseq_train, "_run", stand_in)
    monkeypatch.setattr(rewriter, "_validate", lambda *_: rewriter._Validated(0, 0))
    monkeypatch.setattr(rewriter, "finish", lambda *_: None)
    return run


def test_the_rewards_inherit_no_weight_from_pre_training(train):
    ran = train()
    assert ran["pre-training"]["keep-weight"] == "0.25"
    assert not [name for name in ran["rewards"] if name.endswith("-weight")]
    assert sum(float(options["stop-time-hours"]) for options in ran.values()) == pytest.approx(0.5)


def test_the_users_options_win_and_reach_the_stages_that_take_them(train):
    ran = train(
        "-- --lr=0.01 --denoise-weight 0.5 --pull-weight 0 --finetune-from-model mine.pt --cpu --max-sentences 8"
        " --best-checkpoint-metric loss"
    )
    before, after = ran["pre-training"], ran["rewards"]
    for options in before, after:
        assert (options["lr"], options["denoise-weight"], options["best-checkpoint-metric"]) == ("0.01", "0.5", "loss")
        assert "maximize-best-checkpoint-metric" not in options
        assert list(options).index("max-sentences") > list(options).index("batch-size")
    assert (before.get("pull-weight"), after["pull-weight"]) == (None, "0")
    assert before["finetune-from-model"] == "mine.pt"
    assert after["finetune-from-model"].startswith("run/rewards/start_")
    assert (ran["judge"]["lr"], ran["judge"]["cpu"]) == ("0.003", "")


def test_a_config_lies_between_the_defaults_and_the_command_line(train):
    manual = re.search(r"```toml\n(.*?)```", (ROOT / "docs" / "training.md").read_text("utf-8"), re.DOTALL)[1]
    general = "[all]\nlr = 1\npatience = 7\nno_epoch_checkpoints = false\n[rewriter]\npatience = 8\n"
    ran = train("-- --pull-weight 0.3", manual + general)
    assert [options["lr"] for options in ran.values()] == ["0.001", "1", "1", "0.0002"]
    assert [options["patience"] for options in ran.values()] == ["8", "7", "7", "8"]
    assert ran["rewards"]["pull-weight"] == "0.3"
    assert not any("no-epoch-checkpoints" in options for options in ran.values())


def test_only_a_stage_whose_options_changed_runs_again(train, tmp_path):
    train("-- --seed 2 --patience 9")
    done = tmp_path / "run" / "checkpoints" / "done.json"
    done.write_text(json.dumps(["--patience", "3", *json.loads(done.read_text()), "--tensorboard-logdir", "moved"]))
    assert list(train("-- --patience 9 --seed 2")) == []
    assert list(train("-- --patience 9 --seed 2 --reward-beta 1")) == ["rewards"]


@pytest.mark.parametrize(
    ("line", "config", "cause"),
    [
        ("-- --save-dir elsewhere", "", "takes no --save-dir"),
        ("", "[rewards]\nno-save = true", "takes no --no-save"),
        ("more-text", "", "'more-text' follows no option"),
        ("", "[reward]\nlr = 1", r"run\.toml: 'reward' is not a section"),
        ("", "lr = 1", r"run\.toml: 'lr' is not a section"),
        ("", "[all]\nlr: 1", r"run\.toml: .*line 2"),
        ("--rewards none -- --pull-weight 1", "", "--pull-weight would do nothing"),
    ],
)
def test_a_mistake_is_named_before_any_work(train, tmp_path, line, config, cause):
    with pytest.raises(InputError, match=cause):
        train(line, config)
    assert not (tmp_path / "run").exists()
