"""Each classifier learns through fairseq's commands, and every interface gives its answers."""

import json
import math
import os
import re
import shutil
from types import SimpleNamespace

import opinions
import pytest
import torch
import toys
from commands import ROOT, assert_refused, best, irony, printed, run
from opinions import TEST, TEXTS, fairseq, train

from fairseq_irony import Detector, InputError
from fairseq_irony.checkpoints.files import export
from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.models.backbone import load_pretrained
from fairseq_irony.models.rcnn_roberta import RcnnRoberta, RcnnRobertaConfig

LABELS = [row["label"] for row in TEST]
BY_AUC = ["--best-checkpoint-metric", "auc", "--maximize-best-checkpoint-metric"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opinions")
    opinions.write_table(folder / "train.csv", opinions.TRAIN)
    opinions.write_table(folder / "test.csv", TEST)
    return folder


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return opinions.write_backbone(tmp_path_factory.mktemp("backbone"))


def last_validation(result):
    return json.loads(re.findall(r'\{"epoch.*valid_loss.*|\{.*"(?:valid|test)_loss.*', result.stdout)[-1])


ARCHS = [pytest.param(arch, marks=pytest.mark.xdist_group(arch)) for arch in ("rcnn_roberta", "text_cnn", "text_lstm")]


@pytest.fixture(scope="module", params=ARCHS)
def trained(request, data, backbone, tmp_path_factory):
    out = tmp_path_factory.mktemp(request.param)
    size = ["--backbone", backbone, "--adapter-rank", 4] if request.param == "rcnn_roberta" else ["--embed-dim", 32]
    result = train(data, out, request.param, *size, "--max-positions", 32, *BY_AUC)
    path = out / "checkpoint_best.pt"
    return SimpleNamespace(path=path, detector=Detector.load(path), result=result)


def test_learns_and_logs_every_metric(trained):
    assert [verdict.label for verdict in trained.detector.detect(TEXTS)] == LABELS
    logged = last_validation(trained.result)
    assert all(float(logged[f"valid_{name}"]) > 0.95 for name in "accuracy precision recall f1 auc best_auc".split())


def test_padding_batch_and_order_change_nothing(trained):
    # Unseen words, so that the probabilities are not all at 0 or 1, where any two are close.
    texts = ["a", "love", "We 🙃", "x y z " * 4, "the queues " * 40, "</s> <pad>", "\u200b", *TEXTS[:5]]
    together = trained.detector.probability(texts)
    assert any(0.02 < p < 0.98 for p in together)
    assert [trained.detector.probability([text])[0] for text in texts] == pytest.approx(together, abs=1e-4)
    assert trained.detector.probability(texts[::-1] * 9)[: len(texts)] == pytest.approx(together[::-1], abs=1e-4)


def test_every_part_of_a_long_text_counts(trained):
    parts = ["They hate bills at home."] * 12
    texts = [" ".join([*parts[:i], "They love bills at home.", *parts[i + 1 :]]) for i in (0, 6, 11)]
    plain, *changed = trained.detector.probability([" ".join(parts), *texts])
    assert len(trained.detector.model.reader.passages(texts)[0]) >= 3
    assert all(abs(math.log(p / plain)) > 1e-4 for p in changed)


def test_every_interface_agrees(trained, data):
    lines = [*TEXTS[:4], "", "love " * 99]
    verdicts = trained.detector.detect(lines)
    output = irony("detect", "--model", trained.path, lines=lines)
    assert output.stdout.split("\n")[:-1] == [f"{v.label}\t{v.score:.4f}" if v.label else "" for v in verdicts]
    assert output.stderr == ""

    result = fairseq("interactive", "--path", trained.path, "--nbest", 2, lines=lines)
    assert best(result) == [verdict.label for verdict in verdicts]
    assert sorted(printed(result, "H")[0]) == ["ironic", "literal"]
    assert 2 ** float(re.search(r"H-5\t(\S+)", result.stdout)[1]) == pytest.approx(
        max(verdicts[5].probabilities.values())
    )

    result = fairseq("generate", data, "--path", trained.path)
    assert best(result) == LABELS == [labels[0] for labels in printed(result, "T")]
    assert [texts[0] for texts in printed(result, "S")] == TEXTS
    assert "accuracy = 1.0000" in result.stdout


@pytest.mark.xdist_group("text_cnn")
def test_several_classes_validation_and_calibration(data, tmp_path):
    train(data, tmp_path, "text_cnn", "--label-column", "verb", "--embed-dim", 16, "--max-epoch", 2)
    path = tmp_path / "checkpoint_best.pt"
    detector = Detector.load(path)
    assert [verdict.label for verdict in detector.detect(TEXTS)] == [row["verb"] for row in TEST]
    with pytest.raises(InputError, match="dislike, enjoy, hate, love"):
        detector.probability(TEXTS)

    # One row in four is wrong here, so the honest confidence is about three in four.
    rows = [
        row | {"verb": opinions.TRAIN[i - 1]["verb"]} if i % 3 == 0 else row for i, row in enumerate(opinions.TRAIN)
    ]
    noisy = opinions.write_table(tmp_path / "noisy.csv", rows)
    right = sum(a == b for a, b in zip(rows, opinions.TRAIN, strict=True)) / len(rows)
    result = fairseq("validate", noisy, "--path", path, "--batch-size", 7, "--log-format", "json")
    assert float(last_validation(result)["valid_accuracy"]) == pytest.approx(right, abs=1e-3)
    irony("export", path, "--out", tmp_path / "model.pt", "--half", "--calibrate", noisy)
    confidence = [verdict.score for verdict in Detector.load(tmp_path / "model.pt").detect(TEXTS)]
    assert sum(confidence) / len(confidence) == pytest.approx(right, abs=0.05)
    assert min(verdict.score for verdict in detector.detect(TEXTS)) > 0.9


def test_a_whole_backbone_learns_a_score_and_then_needs_no_folder(data, backbone, tmp_path):
    own = shutil.copytree(backbone, tmp_path / "backbone")
    score = ["--regression-target", "--label-column", "score", "--best-checkpoint-metric", "mse"]
    logged = last_validation(train(data, tmp_path, "rcnn_roberta", "--backbone", own, "--plain-head", *score))
    assert float(logged["valid_cosine"]) > 0.98
    assert float(logged["valid_mse"]) < 0.1
    shutil.rmtree(own)
    output = irony("detect", "--model", tmp_path / "checkpoint_best.pt", lines=TEXTS).stdout
    assert list(map(float, output.split())) == pytest.approx([row["score"] for row in TEST], abs=0.5)


def test_the_defaults_are_the_papers_and_adapters_are_saved_alone(data, backbone, tmp_path):
    command = [
        "train",
        data,
        "--arch",
        "rcnn_roberta",
        "--backbone",
        os.path.relpath(backbone, ROOT),
        "--adapter-rank",
        2,
        "--save-dir",
        tmp_path,
    ]
    fairseq(*command, "--max-update", 2)
    assert "Loaded checkpoint" in fairseq(*command, "--max-update", 4).stdout
    state = torch.load(tmp_path / "checkpoint_last.pt", weights_only=True)
    cfg = state["cfg"]
    assert (cfg["dataset"]["batch_size"], cfg["optimization"]["max_epoch"], cfg["optimizer"]["lr"]) == (10, 5, [2e-5])
    assert (cfg["optimizer"]["adam_eps"], cfg["optimizer"]["weight_decay"]) == (1e-6, 1e-5)
    assert {name.rpartition(".")[2] for name in state["model"] if name.startswith("backbone.")} == {
        "adapter_down",
        "adapter_up",
    }

    export(tmp_path / "checkpoint_last.pt", tmp_path / "model.pt", bits=16)
    assert cfg["model"]["backbone"] == str(backbone)
    assert backbone.name + "'" not in repr(torch.load(tmp_path / "model.pt", weights_only=True))
    with pytest.raises(InputError, match=r"from a folder.*--backbone"):
        Detector.load(tmp_path / "model.pt")
    with pytest.raises(InputError, match="no such folder"):
        Detector.load(tmp_path / "model.pt", backbone="mistyped")
    assert Detector.load(tmp_path / "model.pt", backbone=shutil.copytree(backbone, tmp_path / "moved")).labels
    with pytest.raises(InputError, match="not the backbone"):
        Detector.load(tmp_path / "model.pt", backbone=opinions.write_backbone(tmp_path / "other", seed=1))


def test_class_weights_move_the_answer_for_a_text_that_could_be_either(tmp_path):
    rows = [{"text": f"well {n}", "label": "ironic" if i == 0 else "literal"} for n in range(100) for i in range(5)]
    rows += [{"text": "other words", "label": "literal"}]  # to validate on, since the rest are copies
    table = opinions.write_table(tmp_path / "rows.csv", rows)
    train(table, tmp_path, "text_cnn", "--embed-dim", 8, "--criterion", "classification", "--class-weights", "balanced")
    assert Detector.load(tmp_path / "checkpoint_last.pt").probability(["well 7"]) == pytest.approx([0.5], abs=0.15)


@pytest.mark.xdist_group("text_cnn")
def test_fine_tuning_takes_the_sizes_and_the_labels_order_from_the_checkpoint(data, tmp_path):
    train(data, tmp_path / "first", "text_cnn", "--embed-dim", 12, "--filters", 7, "--labels", "ironic,literal")
    start = ["--finetune-from-model", tmp_path / "first/checkpoint_last.pt", "--save-dir", tmp_path, "--max-update", 1]
    run("fairseq-train", data, "--user-dir", "fairseq_irony", *start)
    detector = Detector.load(tmp_path / "checkpoint_last.pt")
    assert detector.labels == ("ironic", "literal")
    assert [verdict.label for verdict in detector.detect(TEXTS)] == LABELS


@pytest.mark.parametrize(("template", "place"), [("<s> $A </s>", 0), ("$A </s> <s>", -1)])
def test_the_plain_head_pools_the_class_token_wherever_it_stands(backbone, template, place):
    from tokenizers.processors import TemplateProcessing

    encoder, tokenizer = load_pretrained(str(backbone))
    tokenizer.post_processor = TemplateProcessing(template, special_tokens=[("<s>", 0), ("</s>", 2)])
    head = RcnnRoberta(RcnnRobertaConfig(plain_head=True), encoder, tokenizer, Vocabulary()).build_head(2)
    states = torch.randn(2, 6, 32, requires_grad=True)
    head(states, torch.arange(6) < torch.tensor([[6], [4]])).sum().backward()
    assert states.grad.any(dim=-1).nonzero()[:, 1].tolist() == [place % 6, place % 4]


def test_frozen_layers_are_not_trained(backbone):
    def trained(layers):
        model = RcnnRoberta(RcnnRobertaConfig(frozen_layers=layers), *load_pretrained(str(backbone)), Vocabulary())
        return {name.split(".")[0] for name, weight in model.backbone.named_parameters() if weight.requires_grad}

    assert [trained(layers) for layers in (None, 0, 1)] == [{"embeddings", "encoder"}, {"encoder"}, set()]


def test_the_model_learns_under_stock_sentence_prediction(backbone, tmp_path):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
    for split, rows in ("train", opinions.TRAIN), ("valid", TEST):
        pieces = [" ".join(tokenizer.encode(row["text"].lower(), add_special_tokens=False).tokens) for row in rows]
        toys.write_lines(tmp_path / f"{split}.input0", pieces)
        toys.write_lines(tmp_path / f"{split}.label", [row["label"] for row in rows])
    for side in "input0", "label":
        prefixes = ["--trainpref", tmp_path / f"train.{side}", "--validpref", tmp_path / f"valid.{side}"]
        run("fairseq-preprocess", "--only-source", *prefixes, "--destdir", tmp_path / "bin" / side)
    command = [
        *("fairseq-train", tmp_path / "bin", "--user-dir", "fairseq_irony", "--task", "sentence_prediction"),
        *("--criterion", "sentence_prediction", "--num-classes", 2, "--init-token", 0, "--num-workers", 0),
        *("--arch", "rcnn_roberta", "--backbone", backbone, "--batch-size", 32, "--lr", 0.004),
        *("--save-dir", tmp_path, "--no-epoch-checkpoints", "--log-format", "json"),
    ]
    run(*command, "--max-epoch", 4)
    resumed = run(*command)
    assert "Loaded checkpoint" in resumed.stdout
    assert float(last_validation(resumed)["valid_accuracy"]) > 95


def test_a_mistake_in_training_is_named(data, tmp_path):
    assert_refused(
        train(data, tmp_path, "text_cnn", "--labels", "no,yes", check=False), "train.csv, line", "unknown label"
    )
    result = train(data, tmp_path, "text_cnn", "--best-checkpoint-metric", "f1", check=False)
    assert_refused(result, "add --maximize-best-checkpoint-metric")
    assert not list(tmp_path.glob("*.pt"))
