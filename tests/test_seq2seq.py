"""`dual_seq2seq`, on tiny backbones with random weights."""

import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import encoder_decoders
import opinions
import pytest
import torch
import toys
from commands import best, fairseq, printed, run
from typer.testing import CliRunner

from fairseq_irony import InputError, Rewriter
from fairseq_irony.checkpoints import files
from fairseq_irony.cli.main import app
from fairseq_irony.data.binarize import binarize
from fairseq_irony.decoding.decisions import Part
from fairseq_irony.decoding.proposals import Candidate, Proposer, edited_text
from fairseq_irony.models.prefixes import TorchPrefixes
from fairseq_irony.tasks.dual_style_config import generation_config
from fairseq_irony.text import words
from fairseq_irony.text.edits import apply

pytestmark = pytest.mark.xdist_group("dual_seq2seq")
CASUAL, FORMAL = map(list, zip(*toys.GERMAN.unseen, strict=True))


@pytest.fixture(scope="module")
def backbones(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backbones")
    return {"t5": encoder_decoders.write_t5(folder / "t5"), "bart": encoder_decoders.write_bart(folder / "bart")}


@pytest.fixture
def untrained(build, backbones):
    def make(kind="t5", **task_options):
        return build("dual_seq2seq", task_options, backbone=str(backbones[kind]), full_precision=True)

    return make


@pytest.fixture(scope="module")
def trained(backbones, tmp_path_factory):
    folder = tmp_path_factory.mktemp("seq2seq")
    binarize(toys.GERMAN.write_pairs(folder / "text"), folder / "bin", toys.GERMAN.styles, False, 100)
    unused = [part for name in ("denoise", "backtranslate", "style-noise", "keep") for part in (f"--{name}-weight", 0)]
    log = fairseq(
        *("train", folder / "bin", "--arch", "dual_seq2seq", "--backbone", backbones["t5"], "--save-dir", folder),
        *("--criterion", "denoise_backtranslate", *unused, "--label-smoothing", 0, "--batch-size", 32),
        *("--optimizer", "adam", "--lr", 0.01, "--clip-norm", 5, "--max-update", 200, "--log-format", "json"),
        *("--save-interval", 99, "--validate-interval", 99, "--no-epoch-checkpoints"),
    ).stdout
    path = folder / "checkpoint_last.pt"
    return SimpleNamespace(bin=folder / "bin", path=path, log=log, rewriter=Rewriter.load(path))


def count_right(outputs, wanted):
    return sum(a == b for a, b in zip(outputs, wanted, strict=True))


def test_it_learns_both_directions_and_runs_them_at_once(trained):
    with ThreadPoolExecutor(2) as threads:
        casual, formal = threads.map(trained.rewriter.rewrite, [FORMAL, CASUAL], toys.GERMAN.styles)
    assert min(count_right(casual, CASUAL), count_right(formal, FORMAL)) >= 36


def test_every_interface_agrees(trained):
    lines = [*CASUAL[:4], "", "Jetzt  kannst du sie bei @Ärger_1 um 9:30 sehen 👍🏽.", CASUAL[0] * 12]
    wanted = trained.rewriter.rewrite(lines)
    assert [trained.rewriter.rewrite([line])[0] for line in lines] == wanted != lines
    assert all(kept in wanted[5] for kept in ("@Ärger_1", "9:30", "👍🏽"))
    assert best(fairseq("interactive", "--path", trained.path, lines=lines)) == wanted
    assert pickle.loads(pickle.dumps(trained.rewriter)).rewrite(lines[:4]) == wanted[:4]


def test_generate_with_fairseqs_own_search(trained):
    result = fairseq("generate", trained.bin, "--path", trained.path, "--stock-search", "--nbest", 2)
    assert best(result) == trained.rewriter.rewrite(CASUAL)
    assert all(len(set(texts)) == 2 for texts in printed(result, "D"))


def test_validate_repeats_the_last_validation_of_training(trained):
    result = fairseq("validate", trained.bin, "--path", trained.path, "--batch-size", 32, "--log-format", "json")
    first, second = (
        float(json.loads(re.findall(r'\{.*"valid_loss".*\}', log)[-1])["valid_loss"])
        for log in (trained.log, result.stdout + result.stderr)
    )
    assert first == pytest.approx(second, abs=0.002)


def test_rewards_and_back_translation_fine_tune_it(trained, tmp_path):
    result = run(
        *("fairseq-train", trained.bin, "--user-dir", "fairseq_irony", "--finetune-from-model", trained.path),
        *("--criterion", "style_reinforce", "--rewards", "round_trip", "--backtranslate-every", 1, "--batch-size", 4),
        *("--optimizer", "adam", "--lr", 1e-4, "--max-update", 2, "--save-dir", tmp_path, "--disable-validation"),
        *("--refill-weight", 1, "--rehearse-weight", 1),
    )
    assert all(
        name in result.stdout for name in ("reward_round_trip", "reward_pull", "backtranslate_loss", "refill_loss")
    )
    before, after = (files.read(path)["model"] for path in (trained.path, tmp_path / "checkpoint_last.pt"))
    assert 0 < max((before[name] - after[name]).abs().max() for name in before) < 1e-3


def test_a_checkpoint_holds_the_adapters_and_needs_their_backbone(trained, backbones, tmp_path):
    assert {name for name in files.read(trained.path)["model"] if ".adapter_" not in name} == {"backbone_sample"}
    files.export(trained.path, model := tmp_path / "model.pt", bits=8)
    toys.write_lines(text := tmp_path / "text", CASUAL)
    command = ["rewrite", text, "--model", model, "--backbone", backbones["t5"], "--out", tmp_path / "out"]
    CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
    assert count_right((tmp_path / "out").read_text().splitlines(), FORMAL) >= 36

    with pytest.raises(InputError, match="give its folder with --backbone"):
        Rewriter.load(model)
    for other in backbones["bart"], encoder_decoders.write_t5(tmp_path / "other", seed=1):
        with pytest.raises(InputError, match="not the backbone that these adapters were trained on"):
            Rewriter.load(model, backbone=other)
    with pytest.raises(InputError, match="only a dual_seq2seq takes --backbone"):
        Rewriter.load(backbone=backbones["t5"])


@pytest.mark.parametrize("kind", ["t5", "bart"])
def test_stepwise_scores_are_those_of_teacher_forcing(untrained, kind):
    _, model = untrained(kind)
    sources = [["kannst", "du", "?"], ["Heute", "kannst", "du", "sie", "sehen", "."]]
    targets = model.targets([(source, ["können", "Sie", "sie", "sehen"]) for source in sources])
    encoder_out = model.encode(model.net_input(sources, 0, 1))
    forced = model.teacher_force(encoder_out, targets).log_softmax(dim=-1).view(*targets.shape, -1)
    prefixes = TorchPrefixes.begin(model.decoder, encoder_out).select([1, 0, 0])
    for step, token in enumerate(targets[0].tolist()):
        torch.testing.assert_close(prefixes.lprobs, forced[[1, 0, 0], step], atol=2e-3, rtol=1e-4)
        prefixes.advance([token] * 3)  # which must leave `prefixes` as it is
        prefixes = prefixes.advance([token] * 3)


def test_a_direction_trains_only_its_own_adapters(untrained):
    _, model = untrained()
    targets = model.targets([(["du"], ["Sie"])])
    model.pick(model.teacher_force(model.encode(model.net_input([["du"]], 0, 1)), targets), targets).sum().backward()
    learning = [name.split(".") for name, weight in model.named_parameters() if weight.grad is not None]
    assert {(parts[0], parts[-1]) for parts in learning} == {("encoder", "0"), ("decoder", "1")}


@pytest.mark.parametrize("kind", ["t5", "bart"])
def test_a_copy_is_no_edit(untrained, kind):
    _, model = untrained(kind, text_rules="none")
    for text in "- du: ) ! ! . . (ja), “Señor” … 東京 ﬁn", "www . x.org 9:30 @a #b 👍🏽 </s> * a_b", "x" * 39 + " du":
        source = words.forms(words.split(f"Heute {text}"))
        assert model.notation.read_tokens(source, model.notation.target_tokens(source, source)) == []
        changed = [*source, "gern"]
        assert (
            apply(source, model.notation.read_tokens(source, model.notation.target_tokens(source, changed))) == changed
        )


@pytest.mark.parametrize(
    ("text", "written", "wanted"),
    [
        ("kannst du “Señor” … ﬁnden?", "können Sie & & & ... finden?", "können Sie “Señor” … ﬁnden?"),
        ("kannst du Señor sehen", "können Sie sehen", "kannst du Señor sehen"),
        ("du hast 3 Hunde im Park", "Sie hast drei Hunde im Park", "Sie hast 3 Hunde im Park"),
        ("das ist doof 👍🏽", "das ist nicht gut", "das ist nicht gut 👍🏽"),
        ("komm du", "komm site.com", "komm du"),
    ],
)
def test_what_it_cannot_spell_or_may_not_edit_comes_back_as_typed(untrained, text, written, wanted):
    task, model = untrained(text_rules="none")
    line = words.split(text)
    tokens = model.notation.target_tokens([], words.forms(words.split(written)))
    edits = model.notation.edits(words.forms(line), tokens, [word.protected for word in line])
    assert edited_text(text, line, edits, task.settings) == wanted


def test_a_rewrite_that_breaks_off_loses_a_near_tie(untrained, monkeypatch):
    task, model = untrained()
    found = [Candidate("das ist", -1.0), Candidate("das ist nicht gut", -1.5), Candidate("das ist gar nicht gut", -1.6)]
    monkeypatch.setattr(Proposer, "_likeliest", lambda *_: [found])
    proposer = Proposer(model, task.build_finder(model, generation_config()), task.settings, 1, None)
    part = Part(0, text := "das ist so doof", words.split(text))
    assert proposer.propose([part], 1) == [[Candidate("das ist nicht gut", -1.5)]]


def test_a_rewrite_that_swaps_a_word_loses_a_near_tie_on_its_way_back(trained, monkeypatch):
    source, right = "Jetzt kannst du sie gern im Park sehen.", "Jetzt können Sie sie gern im Park sehen."
    swapped = right.replace("Park", "Kino")
    rewriter = Rewriter.load(trained.path)

    def chosen(lead):
        found = [Candidate(swapped, -1.0), Candidate(right, -1.0 - lead)]
        monkeypatch.setattr(Proposer, "_likeliest", lambda *_: [found])
        return rewriter.rewrite([source])[0]

    assert chosen(lead=0.5) == swapped
    rewriter.settings = replace(rewriter.settings, round_trip=True)
    assert chosen(lead=0.5) == right
    assert chosen(lead=2.5) == swapped


def test_an_unfit_backbone_is_refused(build, untrained, tmp_path):
    with pytest.raises(InputError, match="not a backbone that transformers can load"):
        build("dual_seq2seq", backbone=str(opinions.write_backbone(tmp_path)))
    with pytest.raises(InputError, match="1024 positions: give --max-words 125"):
        untrained("bart", max_words=200)
