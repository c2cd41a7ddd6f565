"""What `train` chooses for the data and the time, with a stand-in for fairseq-train and no download."""

import shutil
from unittest.mock import Mock

import pytest
import torch
import toys
from commands import ROOT
from typer.testing import CliRunner

from fairseq_irony import InputError, Rewriter
from fairseq_irony.checkpoints import files
from fairseq_irony.cli.main import app
from fairseq_irony.data.folder import DataFolder
from fairseq_irony.decoding.chooser import Chooser
from fairseq_irony.decoding.proposals import Candidate, Proposer
from fairseq_irony.pretrained import REWRITER
from fairseq_irony.text import words
from fairseq_irony.text.taste import knows_line
from fairseq_irony.training import adapting, choice, fairseq_train, recipe, rewriter
from fairseq_irony.training import finish as real_finish
from fairseq_irony.training.options import from_arguments
from fairseq_irony.training.seams import find_seams

STORED = ROOT / "tests" / "stored"
CHECKPOINTS = {
    "dual_seq2seq": STORED / "format4" / "dual_seq2seq.pt",
    "dual_editor": STORED / "format1" / "dual_editor.pt",
    "text_cnn": STORED / "format1" / "text_cnn.pt",
    "text_lstm": STORED / "format1" / "text_lstm.pt",
}


@pytest.fixture
def finish():
    """The stand-in's checkpoints do not suit the text, so the run's end is left out."""
    return lambda *_: None


@pytest.fixture
def train(tmp_path, monkeypatch, finish):
    """Runs the command on `text`, and returns the options of each stage that ran."""
    monkeypatch.chdir(tmp_path)
    ran = {}

    def stand_in(name, arguments, log):
        options = ran[name] = {key: " ".join(values) for key, values in from_arguments(arguments[1:]).items()}
        state = files.read(CHECKPOINTS[options["arch"]])
        state["cfg"] |= {"lr_scheduler": {}, "optimization": {"max_update": 0}}
        state["cfg"]["checkpoint"] = {"best_checkpoint_metric": "loss"}
        if "backbone" in options:
            state["cfg"]["model"]["backbone"] = options["backbone"]
        (tmp_path / options["save-dir"]).mkdir(exist_ok=True)
        for which, loss in run.losses.items():
            state["extra_state"]["val_loss"] = loss
            files.save(state, tmp_path / options["save-dir"] / f"checkpoint_{which}.pt")

    def run(toy, line=""):
        ran.clear()
        command = f"train text --styles {','.join(toy.styles)} --out run {line}"
        run.said = CliRunner().invoke(app, command.split(), catch_exceptions=False).stderr
        return dict(ran)

    run.losses = {"last": None}  # in validation, of each checkpoint that a stage leaves
    monkeypatch.setattr(fairseq_train, "_run", stand_in)
    monkeypatch.setattr(choice, "load_pretrained", lambda *_: None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(rewriter, "finish", finish)
    return run


@pytest.mark.parametrize(
    ("toy", "line", "arch", "backbone"),
    [
        (toys.GERMAN, "--minutes 1", "dual_seq2seq", choice.SMALL),
        (toys.GERMAN, "--minutes 60", "dual_seq2seq", choice.BASE),
        (toys.GERMAN, "--backbone some/bart", "dual_seq2seq", "some/bart"),
        (toys.GERMAN, "--arch dual_editor", "dual_editor", None),
        (toys.JAPANESE, "", "dual_editor", None),
        (toys.ENGLISH, "--arch dual_editor", "dual_editor", choice.ENCODER),
        (toys.ENGLISH, "--backbone none", "dual_editor", None),
        (toys.ENGLISH, "-- --encoder-embed-dim 256", "dual_editor", None),
    ],
)
def test_the_model_suits_the_text_and_the_time(train, tmp_path, toy, line, arch, backbone):
    toy.write_pairs(tmp_path / "text")
    options = train(toy, line)["pre-training"]
    assert (options["arch"], options.get("backbone") or options.get("bert-path")) == (arch, backbone)
    assert ("MB, from Hugging Face" in train.said) == (backbone in (choice.SMALL, choice.BASE, choice.ENCODER))


def test_a_run_resumes_with_the_model_that_it_began_with(train, tmp_path):
    toys.GERMAN.write_pairs(tmp_path / "text")
    train(toys.GERMAN, "--minutes 1")
    assert train(toys.GERMAN, "--minutes 60")["pre-training"]["backbone"] == choice.SMALL
    with pytest.raises(InputError, match="holds a run of a dual_seq2seq"):
        train(toys.GERMAN, "--arch dual_editor")

    shutil.rmtree(tmp_path / "run")
    train(toys.GERMAN, "--minutes 1 --backbone none")
    assert train(toys.GERMAN, "--minutes 60")["pre-training"]["arch"] == "dual_editor"


def test_pairs_get_the_time_and_a_schedule_that_fits_it(train, tmp_path):
    toys.GERMAN.write_pairs(tmp_path / "text")
    short, long = (train(toys.GERMAN, f"--minutes {minutes}") for minutes in (1, 120))
    assert list(long) == ["pre-training", "style classifier"]
    assert (long["pre-training"]["stop-time-hours"], long["pre-training"]["style-noise-weight"]) == ("1.900000", "0")
    for name in "warmup-updates", "validate-interval-updates":
        assert int(short["pre-training"][name]) < int(long["pre-training"][name])


def test_on_few_pairs_the_rate_falls_to_an_end_that_the_user_can_move(train, tmp_path, monkeypatch):
    toys.GERMAN.write_pairs(tmp_path / "text")
    short, long = (train(toys.GERMAN, f"--minutes {minutes}")["pre-training"] for minutes in (1, 120))
    assert (long["lr-scheduler"], long["max-update"]) == ("timed_decay", "300")
    assert int(short["batch-size"]) < int(long["batch-size"])
    assert int(train(toys.GERMAN, "--minutes 120 -- --max-epoch 400")["pre-training"]["max-update"]) >= 400
    assert train(toys.GERMAN, "-- --max-update 7000")["pre-training"]["max-update"] == "7000"

    monkeypatch.setattr(recipe, "_FEW_PAIRS", 10)
    assert "max-update" not in train(toys.GERMAN)["pre-training"]


@pytest.mark.parametrize("finish", [real_finish.finish])
@pytest.mark.parametrize(
    ("loss", "line", "is_used"),
    [(6, "", True), (24, "", False), (None, "", False), (6, "-- --directed-pairs", False)],
)
def test_the_way_back_ranks_rewrites_only_where_it_is_well_learned(train, tmp_path, monkeypatch, loss, line, is_used):
    monkeypatch.setattr(Chooser, "bonuses", lambda _, texts, __: [0.0] * len(texts))
    toys.GERMAN.write_pairs(tmp_path / "text")
    train.losses = {"last": loss}
    train(toys.GERMAN, f"--backbone {STORED / 'format4' / 't5'} {line}")
    assert files.read(tmp_path / "run" / "model.pt")["task_state"]["settings"]["round_trip"] == is_used


@pytest.mark.parametrize("finish", [Mock()])
@pytest.mark.parametrize(("loss", "kept"), [(6.1, "last"), (7.0, "best"), (None, "best")])
def test_the_last_checkpoint_is_kept_unless_it_has_overfitted(train, finish, tmp_path, loss, kept):
    toys.GERMAN.write_pairs(tmp_path / "text")
    train.losses = {"best": 5.7, "last": loss}
    train(toys.GERMAN)
    assert finish.call_args.args[2].name == f"checkpoint_{kept}.pt"


def test_without_pairs_it_fills_in(train, tmp_path):
    toys.ENGLISH.write(tmp_path / "text")
    ran = train(toys.ENGLISH)
    assert list(ran) == ["pre-training", "style classifier", "judge"]
    assert ran["pre-training"]["refill-weight"] == "1"


@pytest.mark.parametrize("finish", [real_finish.finish])
@pytest.mark.parametrize("helps", [True, False])
def test_the_model_carries_the_classifier_unless_that_does_harm(train, tmp_path, monkeypatch, helps):
    toys.GERMAN.write_pairs(tmp_path / "text")
    real = dict(zip(toys.GERMAN.styles, map(set, zip(*toys.GERMAN.pairs, strict=True)), strict=True))

    def bonuses(self, texts, style):
        return [100.0 * ((text in real[style]) == helps) for text in texts]

    monkeypatch.setattr(Chooser, "bonuses", bonuses)
    train(toys.GERMAN, f"--backbone {STORED / 'format4' / 't5'}")
    assert bool(files.read(tmp_path / "run" / "model.pt")["task_state"]["chooser"]) == helps
    assert ("so it is left out" in train.said) != helps


def test_rewards_run_where_they_can_help_and_may_not_buy_style_with_grammar(train, tmp_path, monkeypatch):
    toys.ENGLISH.write(tmp_path / "text")
    assert "rewards" not in train(toys.ENGLISH, "--backbone none")
    monkeypatch.setattr(recipe, "_LINES_FOR_REWARDS", 100)
    for seams, verdict in (11, "is kept"), (20, "is not kept"):
        results = iter([rewriter._Validated(50, 10), rewriter._Validated(60, seams)])
        monkeypatch.setattr(rewriter, "_validate", lambda *_, results=results: next(results))
        train(toys.ENGLISH)
        assert verdict in train.said


def test_a_hole_is_a_seam():
    real = ["You are a special kind of person.", "Nice."]
    rewrites = ["You are a special kind of.", "You are a special kind of person.", "You are a special kind of fool."]
    assert find_seams([rewrites[2]] * 3, rewrites, real) == [True, False]


def test_the_bundled_model_rehearses_and_may_write_the_new_words(train, tmp_path):
    toy = toys.Toy(toys.ENGLISH.styles, [(a, b.replace("love", "zorble")) for a, b in toys.ENGLISH.pairs])
    for path in toy.write_pairs(tmp_path / "text", count=100).glob("valid.*"):
        path.unlink()
    options = train(toy, "--from bundled")["pre-training"]
    assert (options["arch"], options["total-num-update"]) == ("dual_editor", options["max-update"])
    assert float(options["rehearse-weight"]) > float(options["pair-weight"])
    assert {"zorble", "great"} <= set((tmp_path / options["writable-words"]).read_text("utf-8-sig").split())
    learned = DataFolder(tmp_path / "run" / "bin").split("train")
    assert len(learned.pairs[0]) == 100 < len(learned.lines[0])
    taste = adapting.with_taste(adapting.settings_of(REWRITER), learned).taste
    source = words.forms(words.split(learned.pairs[0][0], True))
    assert [knows_line(taste, source, to) for to in (0, 1)] == [False, True]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--arch transformer", "--arch is one of"),
        ("--arch dual_seq2seq --backbone none", "needs a --backbone"),
        ("--from bundled --styles a,b", "keeps its text rules and its styles, literal,ironic"),
        ("--from nowhere.pt", "no such checkpoint"),
        (f"--from {CHECKPOINTS['text_cnn']}", "text_classification task"),
    ],
)
def test_a_mistake_is_named_before_any_work(train, tmp_path, line, cause):
    toys.ENGLISH.write(tmp_path / "text")
    with pytest.raises(InputError, match=cause):
        train(toys.ENGLISH, line)
    assert not (tmp_path / "run").exists()


def test_a_classifier_in_the_checkpoint_chooses_among_the_beam(toy_classifier, tmp_path, monkeypatch):
    literal, ironic = toys.ENGLISH.unseen[0]
    monkeypatch.setattr(Proposer, "_likeliest", lambda *_: [[Candidate(literal, -0.5), Candidate(ironic, -1.0)]])

    def rewrite(chooser, to):
        files.export(CHECKPOINTS["dual_editor"], tmp_path / "model.pt", task_state={"chooser": chooser})
        return Rewriter.load(tmp_path / "model.pt").rewrite([literal], to)[0]

    assert rewrite(None, "ironic") == literal
    assert [rewrite(toy_classifier.read_bytes(), to) for to in toys.ENGLISH.styles] == [literal, ironic]
    with pytest.raises(InputError, match="this rewriter's style classifier: damaged"):
        rewrite(b"not a checkpoint", "ironic")
