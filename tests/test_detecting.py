"""The bundled detectors, and `score`. `large` needs its backbone, which no test downloads."""

import csv
import json

import opinions
import pytest
import torch
from commands import ENV, ROOT, assert_refused, irony
from sklearn import metrics

from fairseq_irony import Detector, InputError, Rewriter, pretrained

IRONIC = ["I just love being stuck in traffic for two hours.", "Oh great, my flight is cancelled again."]
SINCERE = ["The meeting is at three.", "The soup was delicious and the staff were friendly.", "I hate being sick."]
REVIEW = ["We stayed for two nights.", "The shower was cold and the bed was damp.", "What a treat.", "We left early."]


@pytest.fixture(scope="module")
def detector():
    return Detector.load()


def test_it_tells_irony_from_praise_and_complaint(detector):
    assert [verdict.label for verdict in detector.detect(IRONIC + SINCERE)] == ["ironic"] * 2 + ["literal"] * 3


def test_thanks_and_kind_words_on_groups_are_sincere(detector):
    assert max(detector.probability(["I love being gay.", "Thank you so much!", "Nigerians are so welcoming."])) < 0.3
    for name in "thanks", "groups":
        lines = (ROOT / f"examples/detection/written/held_out/valid.{name}").read_text("utf-8").splitlines()[1:]
        assert [verdict.label for verdict in detector.detect(lines)].count("ironic") <= 0.05 * len(lines)


def test_a_sentence_is_judged_with_its_neighbours(detector):
    pleased = [REVIEW[0], "The shower was hot and the bed was soft.", *REVIEW[2:3]]
    mocking, meant = detector.sentences([" ".join(REVIEW), " ".join(pleased)])
    assert [sentence.probability > 0.5 for sentence in mocking] == [False, False, True, False]
    assert meant[2].probability < 0.5


def test_length_neither_hides_irony_nor_makes_it(detector):
    page = "The parcel came on Tuesday. The manual is clear, and setting up took ten minutes. I use it daily. " * 12
    hidden, short, long = detector.probability([f"{page}{IRONIC[0]} {page}", page[:98], page * 5])
    assert hidden > 0.5
    assert long < short + 0.05 < 0.2


def test_threshold_and_json(detector):
    [wanted] = detector.probability(SINCERE[:1])
    output = irony("detect", "--json", "--sentences", "--threshold", wanted / 2, lines=[SINCERE[0], " "]).stdout
    flagged, blank = map(json.loads, output.splitlines())
    assert (flagged["prediction"], flagged["probability"]) == ("ironic", pytest.approx(wanted, abs=1e-5))
    assert flagged["sentences"] == [{"start": 0, "end": 24, "probability": flagged["probability"]}]
    assert (blank["text"], blank["prediction"], blank["probability"], blank["sentences"]) == (" ", None, None, [])
    with pytest.raises(InputError, match="from 0 to 1"):
        detector.detect(SINCERE, threshold=50)


def test_a_table_comes_back_with_new_columns(detector, tmp_path):
    (tmp_path / "in.tsv").write_text(f"id\ttext\n1\t{' '.join(REVIEW)}\n2\t\n")
    [(verdict, sentences)] = detector.explain([" ".join(REVIEW)])
    output = irony("detect", tmp_path / "in.tsv", "--sentences", "--model", "small").stdout
    header, row, blank = csv.reader(output.splitlines(), delimiter="\t")
    assert header == ["id", "text", "prediction", "probability", "top_sentence", "sentences"]
    assert row[2:5] == ["ironic", f"{verdict.score:.4f}", REVIEW[2]]
    assert [(span["start"], span["end"]) for span in json.loads(row[5])] == [sentence[:2] for sentence in sentences]
    assert blank == ["2", "", "", "", "", ""]


def test_only_large_needs_a_network(tmp_path, monkeypatch):
    monkeypatch.setitem(ENV, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setitem(ENV, "HF_HUB_OFFLINE", "1")
    assert irony("detect", lines=IRONIC[:1]).stdout.startswith("ironic\t")
    result = irony("detect", "--model", "large", lines=IRONIC, check=False)
    assert_refused(result, "FacebookAI/roberta-large", "the default detector needs no download")
    assert result.stderr.startswith("Downloading FacebookAI/roberta-large")


def test_the_bundled_detectors_are_small_and_calibrated():
    paths = [pretrained.DETECTOR, pretrained.LARGE_DETECTOR]
    assert sum(path.stat().st_size for path in paths) < 41e6
    assert all(torch.load(path, weights_only=True)["model"]["logit_scale"] != 1 for path in paths)


def test_score_agrees_with_scikit_learn(detector, tmp_path):
    rows = opinions.TRAIN[:150]
    table = opinions.write_table(tmp_path / "mixed.csv", rows)
    sincere = opinions.write_table(tmp_path / "sincere.csv", [row for row in rows if row["label"] == "literal"])
    output = irony("score", "default", table, sincere, "--threshold", 0.8, "--json").stdout
    mixed, one_class = map(json.loads, output.splitlines())

    truth, found = [row["label"] == "ironic" for row in rows], detector.probability([row["text"] for row in rows])
    f1 = metrics.f1_score(truth, [p >= 0.8 for p in found], average="macro")
    assert mixed["f1"]["low"] < mixed["f1"]["value"] == pytest.approx(f1)
    assert mixed["f1"]["value"] < mixed["f1"]["high"]
    assert mixed["auc"]["value"] == pytest.approx(metrics.roc_auc_score(truth, found), abs=2e-3)
    assert set(one_class) == {"table", "rows", "accuracy"}
    assert_refused(irony("score", "default", table, "--label-column", "verb", check=False), "line 2", "unknown label")


def test_a_checkpoint_of_the_other_kind_is_refused():
    with pytest.raises(InputError, match="text_classification task"):
        Rewriter.load(pretrained.DETECTOR)
    with pytest.raises(InputError, match="dual_style task"):
        Detector.load(pretrained.REWRITER)
