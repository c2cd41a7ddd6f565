"""Training under torchrun and hydra, and generating in shards."""

import json
import re
import sys

import opinions
import pytest
import torch
import toys
from commands import ROOT, best, fairseq, run, train_arguments

from fairseq_irony import Rewriter
from fairseq_irony.pretrained import REWRITER


def torchrun(*arguments):
    local = ["--standalone", "--local-addr", "127.0.0.1", "--nproc-per-node", 2]
    result = run("torchrun", *local, ROOT / "tests" / "train_rank.py", *arguments)
    assert "training on 2 devices" in result.stdout
    return result


def assert_ranks_agree(folder):
    first, second = (torch.load(folder / f"rank{rank}.weights", weights_only=True) for rank in (0, 1))
    assert all(torch.equal(first[key], second[key]) for key in first)


def assert_same_validation(two, one, *names):
    a, b = (json.loads(re.findall(r'\{.*"valid_loss".*\}', r.stdout + r.stderr)[-1]) for r in (two, one))
    for name in names:
        assert float(a[f"valid_{name}"]) == pytest.approx(float(b[f"valid_{name}"]), abs=0.002), name


def test_two_processes_pre_train_resume_and_earn_rewards(english_bin, toy_classifier, tmp_path):
    # 20 lines in batches of 8 leave one rank without a last batch.
    common = ["--batch-size", 8, "--judge", toy_classifier, "--valid-metrics", "style,self_bleu,unchanged"]
    scores = ["style", "self_bleu", "unchanged", "keep_loss"]

    def validate(folder):
        return fairseq(
            "validate", english_bin, "--path", folder / "checkpoint_last.pt", "--batch-size", 8, "--log-format", "json"
        )

    torchrun(*train_arguments(english_bin, tmp_path, "dual_editor", 10, *common))
    resumed = torchrun(*train_arguments(english_bin, tmp_path, "dual_editor", 30, *common))
    assert "@ 10 updates" in resumed.stdout
    assert_ranks_agree(tmp_path)
    assert_same_validation(resumed, validate(tmp_path), "loss", "denoise_loss", *scores)

    rewards = ["--criterion", "style_reinforce", "--style-classifier", toy_classifier, "--backtranslate-after", 0]
    rewards += ["--finetune-from-model", tmp_path / "checkpoint_last.pt"]
    rewarded = torchrun(*train_arguments(english_bin, tmp_path / "rewards", "dual_editor", 5, *common, *rewards))
    assert_ranks_agree(tmp_path / "rewards")
    assert_same_validation(rewarded, validate(tmp_path / "rewards"), *scores)


def test_two_processes_train_a_classifier(tmp_path):
    table = opinions.write_table(tmp_path / "rows.csv", opinions.TRAIN)
    common = [
        "--user-dir",
        "fairseq_irony",
        "--task",
        "text_classification",
        "--batch-size",
        16,
        "--log-format",
        "json",
    ]
    trained = torchrun(
        table, *common, "--arch", "text_cnn", "--embed-dim", 8, "--max-update", 12, "--save-dir", tmp_path
    )
    assert_ranks_agree(tmp_path)
    folder = tmp_path / "data"
    folder.mkdir()
    table.rename(folder / "train.csv")
    alone = run("fairseq-validate", folder, *common, "--path", tmp_path / "checkpoint_last.pt")
    assert_same_validation(trained, alone, "loss", "f1", "auc")


def test_hydra_trains_the_example_and_shards_cover_the_test_set(english_bin, tmp_path):
    run(
        *("fairseq-hydra-train", "--config-dir", ROOT / "examples" / "quickstart", "--config-name", "editor"),
        *(f"common.user_dir={ROOT / 'fairseq_irony'}", f"task.data={english_bin}", f"hydra.run.dir={tmp_path}"),
        *("optimization.max_update=100", "dataset.batch_size=16"),
    )
    path = tmp_path / "checkpoints" / "checkpoint_last.pt"
    literal, ironic = zip(*toys.ENGLISH.unseen, strict=True)
    assert Rewriter.load(path).rewrite(literal) == list(ironic)
    options = ["--path", path, "--batch-size", 11, "--num-shards", 2, "--shard-id"]
    shards = [best(fairseq("generate", english_bin, *options, shard)) for shard in (0, 1)]
    assert all(shards)
    assert sorted(shards[0] + shards[1]) == sorted(ironic)


@pytest.mark.parametrize("imports", ["fairseq_irony", "fairseq, fairseq_irony"])
def test_the_plugin_loads_after_it_was_imported(imports):
    arguments = ["--user-dir", str(ROOT / "fairseq_irony"), "--task", "dual_style", "--path", str(REWRITER)]
    code = f"import sys, {imports}; import fairseq_cli.interactive as it; sys.argv[1:] = {arguments}; it.cli_main()"
    assert best(run(sys.executable, "-c", code, lines=["I hate rain."])) == ["I love rain."]
