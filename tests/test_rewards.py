"""The rewards on worked values, and the reward stage through fairseq-train."""

import json
import re
import shutil
from contextlib import nullcontext

import pytest
import torch
import toys
from commands import ROOT, assert_refused, fairseq_train, irony, reinforce, run
from fairseq.criterions import CRITERION_DATACLASS_REGISTRY, CRITERION_REGISTRY
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from fairseq_irony import InputError, Rewriter
from fairseq_irony.criterions.style_reinforce import advantages
from fairseq_irony.rewards import Rewrites, builtin
from fairseq_irony.rewards.overall import overall_reward

pytestmark = pytest.mark.xdist_group("rewards")


def test_equations_5_and_6():
    irony = {"a": 0.2, "b": 0.9, "c": 0.1}
    standardised = {("a", "literal"): -0.4, ("b", "ironic"): -0.1, ("c", "ironic"): 0.7}
    batch = Rewrites(
        *(["a", "a"], ["b", "c"], "literal", "ironic"),
        style_probability=lambda texts, style: torch.tensor([{"ironic": irony[text]}[style] for text in texts]),
        sentiment=lambda texts, style: torch.tensor([standardised[text, style] for text in texts]),
        round_trip=None,
    )
    assert builtin.irony_reward(batch).tolist() == pytest.approx([0.7, -0.1])
    assert builtin.sentiment_reward(batch).tolist() == pytest.approx([0.7, -0.1])


def test_equation_7_and_its_pole():
    irony, sentiment = torch.tensor([0.6, 0.0, -0.19, -0.2, -0.21, -0.6]), torch.full((6,), 0.8)
    printed = overall_reward([irony, sentiment], 0.5, printed=True)
    assert printed.tolist() == pytest.approx([0.75, 0, -19, 0, 21, 1.5], rel=1e-4)
    assert overall_reward([irony, sentiment], 0.5).tolist() == pytest.approx([0.75, 0, -0.19, -0.2, -0.21, -0.6])


def test_the_overall_reward_is_bounded_and_never_falls_as_a_part_rises():
    grid = overall_reward(torch.meshgrid([torch.linspace(-1, 1, 201)] * 2, indexing="ij"), 0.5)
    assert (grid.min(), grid.max()) == (-2, 1)
    for axis in 0, 1:
        assert -1e-6 < grid.diff(dim=axis).min() <= grid.diff(dim=axis).max() < 0.06


def test_the_baseline_is_the_mean_of_the_other_samples():
    rewards = torch.tensor([1.0, 0, 2, 5, 5, 5])
    assert advantages(rewards, 3).tolist() == [0, -1.5, 1.5, 0, 0, 0]
    assert advantages(rewards[:3], 1).tolist() == [0, -1.5, 1.5]


def logged(result, key, logger="train_inner"):
    return [float(json.loads(line)[key]) for line in re.findall(rf"\| {logger} \| (.*)", result.stdout)]


@pytest.mark.parametrize(("arch", "updates"), [("dual_editor", 40), ("dual_transformer", 130)])
def test_the_reward_rises(english_bin, toy_classifier, tmp_path, arch, updates):
    few = ["--keep-weight", 0, "--backtranslate-weight", 0, "--denoise-weight", 0.25]
    fairseq_train(english_bin, tmp_path / "start", arch, updates, *few)
    start, events = tmp_path / "start" / "checkpoint_last.pt", tmp_path / "events"
    scores = ["--judge", toy_classifier, "--valid-metrics", "style,unchanged", "--validate-interval-updates", 20]
    choice = [
        "--best-checkpoint-metric",
        "self_gm",
        "--maximize-best-checkpoint-metric",
        "--tensorboard-logdir",
        events,
    ]
    rewards = ["--rewards", "style,round_trip", "--style-classifier", toy_classifier, "--finetune-from-model", start]
    result = reinforce(english_bin, tmp_path, arch, 60, *rewards, *scores, *choice)

    reward = logged(result, "reward")
    assert sum(reward[-2:]) / 2 > reward[0] + 0.1
    assert logged(result, "valid_style", "valid")[-1] > 90
    names = {"reward", "reward_style", "reward_round_trip", "reward_pull", "unchanged_samples"}
    assert names <= set(EventAccumulator(str(events / "train_inner")).Reload().Tags()["scalars"])
    assert len(EventAccumulator(str(events / "valid")).Reload().Scalars("unchanged")) >= 3
    assert len(EventAccumulator(str(events / "samples")).Reload().Tensors("rewrites/text_summary")) >= 3

    saved = torch.load(tmp_path / "checkpoint_best.pt", weights_only=True)
    assert saved["extra_state"]["best"] == max(logged(result, "valid_self_gm", "valid"))
    assert not saved["criterion"]
    assert saved["model"].keys() == torch.load(start, weights_only=True)["model"].keys()


def test_the_reward_in_the_manual_shortens_rewrites(english_bin, tmp_path):
    page = (ROOT / "docs" / "rewards.md").read_text()
    (tmp_path / "my_rewards").mkdir()
    (tmp_path / "my_rewards" / "__init__.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    own = ["--rewards", "brevity", "--pull-weight", 0, "--keep-weight", 0, "--user-dir", tmp_path / "my_rewards"]
    brevity = logged(reinforce(english_bin, tmp_path, "dual_editor", 40, *own, "--lr", 0.004), "reward_brevity")
    assert brevity[-1] > brevity[0] + 0.2
    irony("export", tmp_path / "checkpoint_last.pt", "--out", tmp_path / "model.pt")
    shutil.rmtree(tmp_path / "my_rewards")
    source = toys.ENGLISH.unseen[0][0]
    assert len(Rewriter.load(tmp_path / "model.pt").rewrite([source], force=True)[0]) < len(source)


@pytest.mark.parametrize(
    ("criterion", "options", "metric", "maximize", "cause"),
    [
        ("denoise_backtranslate", {}, "keep_loss", False, None),
        ("denoise_backtranslate", {}, "keep_loss", True, "drop --maximize"),
        ("denoise_backtranslate", {}, "nll_loss", False, "not logged"),
        ("denoise_backtranslate", {}, "pair_loss", False, "not logged"),
        ("denoise_backtranslate", {}, "backtranslate_loss", False, "not logged"),
        ("denoise_backtranslate", {}, "reward", True, "not logged"),
        ("denoise_backtranslate", {"keep_weight": 0}, "keep_loss", False, "not logged"),
        ("style_reinforce", {}, "reward_sentiment", True, None),
        ("style_reinforce", {}, "reward", False, "add --maximize"),
        ("style_reinforce", {}, "reward_round_trip", True, "not logged"),
        ("style_reinforce", {}, "backtranslate_loss", False, "not logged"),
        ("style_reinforce", {"pull_weight": 0}, "reward_pull", True, "not logged"),
    ],
)
def test_the_best_metric_must_be_one_that_is_logged(build, criterion, options, metric, maximize, cause):
    task, _ = build("dual_editor")
    task.cfg.best_metric, task.cfg.maximize_best_metric = metric, maximize
    task.load_dataset("valid", epoch=1)
    config = CRITERION_DATACLASS_REGISTRY[criterion](style_noise_weight=0, **options)
    with pytest.raises(InputError, match=cause) if cause else nullcontext():
        task.check_best_metric(CRITERION_REGISTRY[criterion](config, task), "valid")


def test_the_papers_printed_forms_train_with_the_bundled_classifiers(english_bin, tmp_path):
    small = run("fairseq-irony", "path", "small").stdout.strip()
    printed = ["--printed-mean", "--printed-loss", "--reward-samples", 1, "--style-classifier", small]
    assert_refused(reinforce(english_bin, tmp_path, "dual_editor", 5, *printed, check=False), "--finetune-from-model")
    result = reinforce(
        english_bin, tmp_path, "dual_editor", 10, *printed, "--pull-weight", 0, "--backtranslate-every", 7
    )
    assert all(0 < value < 1 for value in logged(result, "reward_sentiment"))
    assert "backtranslate_loss" in result.stdout
