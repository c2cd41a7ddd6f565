"""`evaluate` with its models, and its report in a real browser."""

import json
import shutil

import opinions
import pytest
import torch
import toys
from commands import irony
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

from fairseq_irony import Detector
from fairseq_irony.models.scorers import LanguageModel, SentenceEncoder
from fairseq_irony.pretrained import SENTIMENT

pytestmark = pytest.mark.xdist_group("judging")
MARKUP = "<img src=x onerror=\"document.title='ran'\"></script><b>I love bills</b>"
LINES = {
    "I hate it when my flight is delayed.": "I just love it when my flight is delayed.",
    "Being stuck in traffic all day is awful.": "Being stuck in traffic all day is so much fun.",
    "The meeting is at noon.": "The meeting is at noon.",
    "I hate queues.": "I love love love queues.",
    "I hate bills": MARKUP,
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Folders of a sentence encoder and a language model, with random weights."""
    from transformers import GPT2Config, GPT2LMHeadModel

    folder = tmp_path_factory.mktemp("models")
    encoder = opinions.write_backbone(folder / "encoder", positions=300)
    language = shutil.copytree(encoder, folder / "language")
    size = json.loads((encoder / "config.json").read_text())["vocab_size"]
    config = GPT2Config(vocab_size=size, n_embd=16, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=2)
    GPT2LMHeadModel(config).save_pretrained(language)
    return encoder, language


@pytest.fixture(scope="module")
def judged(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("judged")
    for name, lines in ("source", LINES), ("ours", LINES.values()), ("<i>empty", [""] * len(LINES)):
        toys.write_lines(folder / name, lines)
    result = irony(
        *("evaluate", "--source", folder / "source", "--output", folder / "ours", folder / "<i>empty", "--json"),
        *("--judge", "small", "--similarity-model", models[0], "--language-model", models[1]),
        *("--report", folder / "report.html"),
    )
    assert result.stderr == ""
    return json.loads(result.stdout)["systems"], folder / "report.html"


def test_a_rewrite_beats_a_copy_and_nothing(judged):
    value = {system: {name: score["value"] for name, score in row.items()} for system, row in judged[0].items()}
    assert value["ours"]["j"] > value["(copy)"]["j"]
    assert (value["ours"]["unchanged"], value["ours"]["repetition"]) == (20, 20)
    assert [value["(copy)"][name] for name in ("similarity", "fluency", "self_bleu")] == pytest.approx([100] * 3)
    assert [value["<i>empty"][name] for name in ("j", "style", "senti_acc", "h2")] == [0] * 4


def test_the_scorers_equal_their_models_on_each_text_alone(models):
    texts = ["i hate queues", "we just love delays at home today.", "gifts"]
    cpu = torch.device("cpu")
    encoder, language = SentenceEncoder(str(models[0]), cpu), LanguageModel(str(models[1]), cpu)
    for text, vector in zip(texts, encoder(texts), strict=True):
        ids = torch.tensor([encoder.tokenizer.encode(f" {text}").ids])
        assert torch.cosine_similarity(encoder.model(ids)[0].mean(dim=1), vector).item() == pytest.approx(1, abs=1e-5)
    printed = ["I hate queues.", "We just love delays at home today.", "Gifts."]
    for text, (tokens, nats) in zip(printed, language(texts), strict=True):
        ids = torch.tensor([language.tokenizer.encode(text).ids[:-1]])
        assert tokens == ids[0, 1:].tolist()
        assert sum(nats) / len(nats) == pytest.approx(language.model(ids, labels=ids).loss.item(), 1e-4)
    [(tokens, nats)] = language(["gifts " * 400])  # in several windows
    assert len(tokens) == len(nats) > 400


def test_each_sentiment_classifier_reads_its_own_style():
    literal, ironic = (Detector.load(SENTIMENT[style]) for style in ("literal", "ironic"))
    texts = ["I hate being sick, this is the worst day", "What a wonderful day, thank you all so much"]
    assert [verdict.label for verdict in literal.detect(texts)] == ["negative", "positive"]
    praise = ["I just love it when people ignore me"]
    assert ironic.standardised(praise)[0] < 0
    assert 0.5 not in (literal.threshold, ironic.threshold)


def test_the_report_in_a_browser(judged, browser):
    def texts(selector):
        return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]

    def choose(control, option):
        Select(browser.find_element(By.ID, control)).select_by_visible_text(option)

    browser.get(judged[1].as_uri())
    assert texts(".scores:first-of-type td:first-child")[:4] == ["ours", "<i>empty", "(copy)", "(append)"]
    assert "Content: Similarity" in texts("svg text")
    assert len(texts("#rewrites tbody tr")) == 10

    choose("system", "ours")
    assert (texts("#rewrites del")[0], texts("#rewrites ins")[0]) == ("hate", "just love")
    assert "<img src=x" in texts("#rewrites .diff")[-1]
    assert not browser.find_elements(By.CSS_SELECTOR, "img, b, i")
    assert browser.title != "ran"

    header = browser.find_element(By.XPATH, "//button[.='Similarity']")
    for descending in False, True:
        header.click()
        column = list(map(float, texts("#rewrites td:nth-child(6)")))
        assert column == sorted(column, reverse=descending)
        assert len(set(column)) > 1

    for failure, line in ("no change", "3"), ("repetition", "4"):
        choose("failure", failure)
        assert texts("#rewrites td:first-child") == [line]
    choose("system", "all")
    choose("failure", "improper words")
    assert texts("#rewrites td:nth-child(2)").count("<i>empty") == 5
