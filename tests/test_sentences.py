"""Reading by sentence, soft labels, and a student of a model that has both."""

import json
from random import Random

import opinions
import pytest
import torch
from commands import assert_refused, irony
from hypothesis import given
from hypothesis import strategies as st
from opinions import TEST, TRAIN, train

from fairseq_irony import Detector, InputError
from fairseq_irony.classifying.targets import class_targets, labelled_sentences
from fairseq_irony.io.labelled import Example
from fairseq_irony.models.by_sentence import rms_odds
from fairseq_irony.text.view import view
from fairseq_irony.text.windows import sentence_spans
from fairseq_irony.tokens.reader import sentence_views

pytestmark = pytest.mark.xdist_group("sentences")


def paragraph(rows, rng, length, ironic):
    """A row of a table, in which at most one sentence is ironic."""
    chosen = rng.sample([row for row in rows if row["label"] == "literal"], length - ironic)
    chosen += rng.sample([row for row in rows if row["label"] == "ironic"], ironic)
    rng.shuffle(chosen)
    text = " ".join(row["text"] for row in chosen)
    spans = zip(sentence_spans(text), chosen, strict=True)
    sentences = [{"start": a, "end": b, "probability": int(row["label"] == "ironic")} for (a, b), row in spans]
    return {"text": text, "label": 0.98 if ironic else "literal", "sentences": json.dumps(sentences)}


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return opinions.write_backbone(tmp_path_factory.mktemp("backbone"))


@pytest.fixture(scope="module")
def reader(backbone, tmp_path_factory):
    out, rng = tmp_path_factory.mktemp("reader"), Random(0)
    table = opinions.write_table(out / "rows.csv", [paragraph(TRAIN, rng, 1 + i % 5, i % 2) for i in range(1200)])
    options = ["--labels", "literal,ironic", "--soft-labels", "--by-sentence", "--head-dim", 32, "--lstm-units", 16]
    train(table, out, "rcnn_roberta", "--backbone", backbone, *options, "--max-epoch", 6)
    return out / "checkpoint_last.pt"


def assert_points_to_the_ironic_sentence(detector):
    rng = Random(1)
    rows = [paragraph(TEST, rng, length, ironic) for length in (1, 3, 20) for ironic in (0, 1) for _ in range(3)]
    for row, (verdict, sentences) in zip(rows, detector.explain([row["text"] for row in rows]), strict=True):
        assert (verdict.label == "literal") == (row["label"] == "literal")
        found = [sentence._replace(probability=round(sentence.probability))._asdict() for sentence in sentences]
        assert found == json.loads(row["sentences"])


def test_it_finds_one_sentence_in_a_text_of_any_length(reader):
    assert_points_to_the_ironic_sentence(Detector.load(reader))


def test_asking_for_sentences_changes_no_verdict(reader):
    detector, texts = Detector.load(reader), ["We love. x y! z", "", "\u200b", "love " * 90, "They love bills."]
    explained = detector.explain(texts)
    assert [verdict for verdict, _ in explained] == detector.detect(texts)
    assert explained[1].sentences == []
    assert explained[-1].sentences == [(0, 16, explained[-1].verdict.score)]


def test_a_student_learns_its_teachers_sentences_and_resumes(reader, backbone, tmp_path):
    rng, out = Random(2), tmp_path / "run"
    texts = [paragraph(TRAIN, rng, 1 + i % 5, i % 2)["text"] for i in range(1200)]
    (tmp_path / "train.txt").write_text("\n".join(texts))
    command = ["distill", reader, tmp_path, "--out", out, "--backbone", backbone]
    options = ["--", "--lr", 0.006, "--head-dim", 32, "--lstm-units", 16, "--max-update", 260, "--patience", -1]
    irony(*command, *options)
    assert_points_to_the_ironic_sentence(Detector.load(out / "model.pt"))

    [taught] = out.glob("taught.*.jsonl")
    whole = [json.loads(row)["text"] for row in taught.read_text().splitlines()]
    taught.write_bytes(taught.read_bytes()[:-500])  # as if it was killed while it wrote
    irony(*command, *options)
    assert [json.loads(row)["text"] for row in taught.read_text().splitlines()] == whole == list(dict.fromkeys(texts))

    assert_refused(irony("train", tmp_path, "--out", out, check=False), "not a run of `train`")
    (tmp_path / "train.txt").write_text("\n".join(texts[1:]))
    assert_refused(irony(*command, check=False), "other text")


def test_a_soft_label_is_learned_as_it_is(tmp_path):
    wanted = {"love": 0.9, "enjoy": 0.65, "dislike": 0.3, "hate": 0.0}
    table = opinions.write_table(tmp_path / "rows.csv", [row | {"label": wanted[row["verb"]]} for row in TRAIN])
    train(table, tmp_path, "text_cnn", "--embed-dim", 16, "--dropout", 0, "--labels", "no,yes", "--soft-labels")
    found = Detector.load(tmp_path / "checkpoint_last.pt").probability(opinions.TEXTS)
    assert found == pytest.approx([wanted[row["verb"]] for row in TEST], abs=0.1)


def test_any_classifier_of_two_labels_judges_sentences_alone(toy_classifier):
    detector, parts = Detector.load(toy_classifier), ["I love the car.", "We hate the rain!"]
    [found] = detector.sentences(["  ".join(parts)])
    assert [sentence[:2] for sentence in found] == [(0, 15), (17, 34)]
    assert [sentence.probability for sentence in found] == pytest.approx(detector.probability(parts), abs=1e-5)


def test_a_soft_cell_is_a_label_a_probability_or_one_for_each_class():
    def targets(cell, classes):
        return class_targets([Example("text", cell, "a.csv, line 2")], classes, soft=True)[0].tolist()

    assert targets("Yes", ["no", "yes"]) == [0, 1]
    assert targets("0,250", ["no", "yes"]) == [0.75, 0.25]
    assert targets("0.5 0.25 0.25", ["a", "b", "c"]) == [0.5, 0.25, 0.25]
    for cell in "1.5", "nan", "maybe", "0.5 0.9", "0.2 0.3 0.5":
        with pytest.raises(InputError, match=r"a\.csv, line 2.*probability of yes"):
            targets(cell, ["no", "yes"])


@pytest.mark.parametrize(
    "cell",
    [
        "yes",
        "7",
        '[{"start": 0}]',
        '[{"start": 0, "end": 99, "probability": 1}]',
        '[{"start": 0, "end": 2, "probability": 7}]',
    ],
)
def test_bad_sentence_labels_are_refused_with_their_line(cell):
    with pytest.raises(InputError, match=r"a\.csv, line 2"):
        labelled_sentences(Example("Hi. Bye.", "ironic", "a.csv, line 2", cell))


def test_one_sure_passage_decides_and_many_doubtful_ones_do_not():
    log_odds = torch.tensor([6.0, *[-5.0] * 19, *[-0.5] * 200])
    joined = rms_odds(torch.stack([torch.zeros_like(log_odds), log_odds], dim=1), torch.tensor([20, 200]))
    sure, doubtful = joined.softmax(dim=1)[:, 1].tolist()
    assert sure > 0.9
    assert doubtful == pytest.approx(torch.tensor(-0.5).sigmoid().item())


@given(st.lists(st.sampled_from(["We", "won", "Dr.", ".", "!", "?!", "...", "\n", "- ", " ", " ", "🙃", '"', "@al"])))
def test_the_sentences_are_in_order_and_hold_the_whole_view(pieces):
    text = " ".join(pieces)
    spans = sentence_spans(text)
    places = [place for span in spans for place in span]
    assert places == sorted(places)
    assert all(text[start:end].strip() for start, end in spans)
    views = sentence_views(text, [start for start, _ in spans], keep_case=False)
    assert "".join(word for words in views for word in words).strip() == "".join(view(text))
