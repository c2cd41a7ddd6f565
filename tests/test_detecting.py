"""The bundled detectors. The default one needs its backbone, which no test downloads."""

import json

import pytest
import torch
from commands import ENV, assert_refused, irony

from fairseq_irony import Detector, InputError, Rewriter, pretrained

IRONIC = ["I just love being stuck in traffic for two hours.", "Oh great, my flight is cancelled again."]
SINCERE = ["The meeting is at three.", "The soup was delicious and the staff were friendly.", "I hate being sick."]


@pytest.fixture(scope="module")
def small():
    return Detector.load("small")


def test_the_small_detector_tells_irony_from_praise_and_complaint(small):
    assert [verdict.label for verdict in small.detect(IRONIC + SINCERE)] == ["ironic"] * 2 + ["literal"] * 3


def test_threshold_and_json(small):
    [wanted] = small.probability(SINCERE[:1])
    output = irony("detect", "--model", "small", "--json", "--threshold", wanted / 2, lines=[SINCERE[0], " "]).stdout
    flagged, blank = map(json.loads, output.splitlines())
    assert (flagged["prediction"], flagged["probability"]) == ("ironic", pytest.approx(wanted, abs=1e-5))
    assert (blank["text"], blank["prediction"], blank["probability"]) == (" ", None, None)
    with pytest.raises(InputError, match="from 0 to 1"):
        small.detect(SINCERE, threshold=50)


def test_a_table_comes_back_with_two_new_columns(small, tmp_path):
    (tmp_path / "in.tsv").write_text(f"id\ttext\n1\t{IRONIC[0]}\n2\t\n")
    [wanted] = small.probability(IRONIC[:1])
    output = irony("detect", tmp_path / "in.tsv", "--model", "small").stdout
    assert output == f"id\ttext\tprediction\tprobability\n1\t{IRONIC[0]}\tironic\t{wanted:.4f}\n2\t\t\t\n"


def test_without_a_network_the_default_points_to_small(tmp_path, monkeypatch):
    monkeypatch.setitem(ENV, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setitem(ENV, "HF_HUB_OFFLINE", "1")
    result = irony("detect", lines=IRONIC, check=False)
    assert_refused(result, "FacebookAI/roberta-base", "--model small")
    assert result.stderr.startswith("Downloading FacebookAI/roberta-base")


def test_the_bundled_detectors_are_small_and_calibrated():
    paths = [pretrained.DETECTOR, pretrained.SMALL_DETECTOR]
    assert sum(path.stat().st_size for path in paths) < 15e6
    assert all(torch.load(path, weights_only=True)["model"]["logit_scale"] != 1 for path in paths)


def test_a_checkpoint_of_the_other_kind_is_refused():
    with pytest.raises(InputError, match="text_classification task"):
        Rewriter.load(pretrained.DETECTOR)
    with pytest.raises(InputError, match="dual_style task"):
        Detector.load(pretrained.REWRITER)
