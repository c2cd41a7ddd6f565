"""Both architectures learn from unpaired text, and work under every fairseq command."""

import json
import re
from types import SimpleNamespace

import pytest
import toys
from commands import best, fairseq, fairseq_train, irony, printed, rewrite
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from fairseq_irony import Rewriter

UPDATES = {"dual_editor": 200, "dual_transformer": 500}


def train_toy(toy, arch, folder):
    irony("binarize", toy.write(folder / "text"), "--out", folder / "bin", "--styles", ",".join(toy.styles))
    result = fairseq_train(folder / "bin", folder, arch, UPDATES[arch], "--tensorboard-logdir", folder / "events")
    return SimpleNamespace(folder=folder, bin=folder / "bin", path=folder / "checkpoint_last.pt", log=result.stdout)


def share_right(outputs, wanted):
    return sum(a == b for a, b in zip(outputs, wanted, strict=True)) / len(wanted)


def assert_learned(toy, path):
    rewriter = Rewriter.load(path)
    sides = list(zip(*toy.unseen, strict=True))
    for to, style in enumerate(toy.styles):
        assert share_right(rewriter.rewrite(sides[1 - to], to=style), sides[to]) >= 0.9
        assert share_right(rewriter.rewrite(sides[to], to=style), sides[to]) >= 0.9, "already in the asked style"


@pytest.fixture(scope="module", params=[pytest.param(arch, marks=pytest.mark.xdist_group(arch)) for arch in UPDATES])
def german(request, tmp_path_factory):
    return train_toy(toys.GERMAN, request.param, tmp_path_factory.mktemp(request.param))


def test_learns_a_german_change_of_words_and_case(german):
    assert_learned(toys.GERMAN, german.path)


@pytest.mark.parametrize("arch", UPDATES)
def test_learns_a_change_in_a_script_without_spaces(arch, tmp_path):
    assert_learned(toys.JAPANESE, train_toy(toys.JAPANESE, arch, tmp_path).path)


def test_each_loss_and_some_rewrites_are_logged(german):
    for split in "train", "valid":
        tags = EventAccumulator(str(german.folder / "events" / split)).Reload().Tags()["scalars"]
        assert {"loss", "denoise_loss", "backtranslate_loss", "style_noise_loss", "keep_loss"} <= set(tags)
    samples = EventAccumulator(str(german.folder / "events" / "samples")).Reload().Tensors("rewrites/text_summary")
    assert "to förmlich: " in samples[-1].tensor_proto.string_val[0].decode()
    assert re.search(r"to förmlich: .*kannst du.* -> .*können Sie", german.log)


def test_validate_repeats_the_last_validation_of_training(german):
    result = fairseq("validate", german.bin, "--path", german.path, "--batch-size", 16, "--log-format", "json")
    losses = [
        float(json.loads(re.findall(r'\{.*"valid_loss".*\}', log)[-1])["valid_loss"])
        for log in (german.log, result.stdout + result.stderr)
    ]
    assert losses[0] == pytest.approx(losses[1], abs=0.002)


def test_generate_prints_sentences(german):
    result = fairseq("generate", german.bin, "--path", german.path, "--target-style", "locker", "--nbest", 2)
    casual, formal = zip(*toys.GERMAN.unseen, strict=True)
    assert printed(result, "S") == [[text] for text in formal]
    assert share_right(best(result), casual) >= 0.9
    assert printed(result, "H") == printed(result, "D")
    assert all(len(set(texts)) == 2 for texts in printed(result, "D"))
    assert "<from" not in result.stdout


def test_three_interfaces_agree(german):
    lines = [pair[0] for pair in toys.GERMAN.unseen[:6]]
    lines += ["", "Jetzt  kannst du sie bei @Ärger_1 um 9:30 sehen 👍🏽.", "Ein ganz anderer Satz.", lines[0] * 12]
    wanted = Rewriter.load(german.path).rewrite(lines)
    assert wanted != lines
    assert all(kept in wanted[7] for kept in ("@Ärger_1", "9:30", "👍🏽"))
    assert rewrite(lines, "--model", german.path) == wanted
    assert best(fairseq("interactive", "--path", german.path, lines=lines)) == wanted


def test_sampling_gives_varied_sentences(german):
    options = ["--sampling", "--sampling-topk", 4, "--temperature", 3, "--beam", 8, "--nbest", 8, "--force"]
    result = fairseq("interactive", "--path", german.path, *options, lines=[toys.GERMAN.unseen[0][0]] * 3)
    samples = [text for texts in printed(result, "D") for text in texts]
    assert toys.GERMAN.unseen[0][1] in samples
    assert len(set(samples)) > 2
    assert not any("<from" in text or "<to" in text for text in samples)
