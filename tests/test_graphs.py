"""Predicting without torch: the graphs, their cache, and `export --onnx`."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from commands import ROOT, assert_refused, irony, run
from tokenizers import Tokenizer

from fairseq_irony import Detector, Rewriter
from fairseq_irony.engines import cache
from fairseq_irony.engines.classifier import GraphClassifier
from fairseq_irony.engines.opened import Opened
from fairseq_irony.engines.writer import GraphWriter

STORED = ROOT / "tests/stored/format1"
TEXTS = [
    "I hate waiting in line.",
    "Oh great, @Airline lost my bag AGAIN &amp; won’t answer https://example.org/a #blessed",
    "The lid snapped on day one. Great quality. I'm 100% thrilled!!",
    "ok",
]
LINES = (ROOT / "examples/irony/written/held_out/valid.sincere").read_text().splitlines()[:60]


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_path", lambda key: tmp_path / "graphs" / f"{key}.zip")
    return tmp_path / "graphs"


def small_editor(tmp_path, arch="dual_editor", scale=1):
    """A stored checkpoint that asks for 8-bit products."""
    state = torch.load(STORED / f"{arch}.pt", weights_only=True)
    state["cfg"]["model"]["integer_products"] = True
    state["cfg"]["model"].pop("int8", None)
    state["model"]["decoder.norm.weight"] = state["model"]["decoder.norm.weight"] * scale
    torch.save(state, tmp_path / "model.pt")
    return tmp_path / "model.pt"


@pytest.mark.parametrize("command", ["rewrite", "detect"])
def test_after_its_first_use_a_command_needs_no_torch(command):
    first = irony(command, "--device", "cpu", lines=TEXTS).stdout
    code = "import sys; sys.modules['torch'] = None; from fairseq_irony.cli.main import main; main()"
    assert run(sys.executable, "-c", code, command, "--device", "cpu", lines=TEXTS).stdout == first


@pytest.mark.parametrize("arch", ["dual_editor", "dual_transformer"])
def test_a_graph_rewrites_as_its_model_does_at_any_length(arch, tmp_path, cache_folder):
    texts = ["I hate fixing the car today.", "We hate losing the bus again. They hate moving the desk twice.", "I hate"]
    graph, model = Rewriter.load(small_editor(tmp_path, arch), "cpu"), Rewriter.load(STORED / f"{arch}.pt", "cpu")
    assert isinstance(graph.model, GraphWriter)
    for ours, theirs in zip(graph.candidates(texts, nbest=1), model.candidates(texts, nbest=1), strict=True):
        assert ours[0].text == theirs[0].text
        assert ours[0].score == pytest.approx(theirs[0].score, abs=0.3)


def test_a_changed_checkpoint_or_a_damaged_entry_is_traced_again(tmp_path, cache_folder):
    def score(path):
        return Rewriter.load(path, "cpu").candidates(["I hate fixing the car today."], nbest=1)[0][0].score

    before = score(small_editor(tmp_path))
    for entry in cache_folder.iterdir():
        contents = bytearray(entry.read_bytes())
        contents[len(contents) // 2] ^= 255
        entry.write_bytes(contents)
    assert score(tmp_path / "model.pt") == before
    assert score(small_editor(tmp_path, scale=0.5)) < before


def test_first_runs_at_once_agree_and_leave_whole_entries(tmp_path, cache_folder):
    path = small_editor(tmp_path)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: Rewriter.load(path, "cpu").rewrite(["I hate fixing the car today."]), [1, 2])
    assert first == second == ["I love fixing the car today."]
    assert [bool(cache.find(entry.stem)) for entry in cache_folder.iterdir()] == [True, True]
    later = Opened(path, "dual_style", "cpu")
    assert later.graphs
    assert "in_torch" not in vars(later)


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path, cache_folder):
    cache_folder.write_text("a file, in the folder's place")
    rewriter = Rewriter.load(small_editor(tmp_path), "cpu")
    assert rewriter.rewrite(["I hate fixing the car today."]) == ["I love fixing the car today."]


def test_a_user_with_no_home_gets_no_cache_in_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cache, "user_cache_path", lambda *_, **__: Path("~/.cache"))
    cache.keep("key", {"a": b"1"})
    assert cache.find("key") is None
    assert not list(tmp_path.iterdir())


def test_a_text_with_no_token_goes_through_the_graphs(bundled):
    texts = ["\u200b", "", "\u200b I hate waiting in line."]
    assert all(0 <= p <= 1 for p in Detector.load(device="cpu").probability(texts))
    assert bundled.rewrite(texts, force=True)[:2] == texts[:2]


def test_the_cache_keeps_only_its_latest_entries(cache_folder):
    for number in range(40):
        cache.keep(str(number), {"a": b"1"})
    assert len(list(cache_folder.iterdir())) == 16


def test_the_detectors_graph_is_near_float32_and_no_line_moves_another():
    detector, texts = Detector.load(device="cpu"), [*TEXTS, *LINES, " ".join(LINES)]
    assert isinstance(detector.model, GraphClassifier)
    together = detector.probability(texts)
    assert [detector.probability([text])[0] for text in texts] == pytest.approx(together, abs=1e-6)
    errors = abs(np.array(together) - Detector.load(device="cpu", full_precision=True).probability(texts))
    assert 0 < errors.mean() < 0.015
    assert errors.max() < 0.1


def test_several_cores_give_the_text_of_one(bundled, monkeypatch):
    alone = bundled.explain(LINES, force=True)
    monkeypatch.setattr("fairseq_irony.tokens.batching.cores", lambda: 3)
    assert bundled.explain(LINES, force=True) == alone


@pytest.mark.parametrize("model", ["default", STORED / "text_cnn.pt", STORED / "text_lstm.pt"])
def test_onnxruntime_and_tokenizers_run_an_export(model, tmp_path):
    irony("export", model, "--onnx", "--out", tmp_path)
    encodings = Tokenizer.from_file(str(tmp_path / "tokenizer.json")).encode_batch(TEXTS)
    inputs = {"input_ids": [e.ids for e in encodings], "attention_mask": [e.attention_mask for e in encodings]}
    (probabilities,) = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(["probabilities"], inputs)

    detector = Detector.load(model, full_precision=True)
    assert json.loads((tmp_path / "labels.json").read_bytes()) == {"labels": list(detector.labels), "threshold": 0.5}
    assert probabilities[:, 1] == pytest.approx(detector.probability(TEXTS), abs=1e-4)


def test_an_export_does_not_replace_another_programs_files(tmp_path):
    (tmp_path / "tokenizer.json").write_text("mine")
    assert_refused(irony("export", STORED / "text_cnn.pt", "--onnx", "--out", tmp_path, check=False), "tokenizer.json")
    assert (tmp_path / "tokenizer.json").read_text() == "mine"
