"""What `export` stores, and what fairseq's own Python interfaces make of it."""

import json
import sys

import pytest
import torch
import toys
from commands import ROOT, irony, run

from fairseq_irony import Detector, InputError, Rewriter
from fairseq_irony.checkpoints import files
from fairseq_irony.checkpoints.averaging import average
from fairseq_irony.pretrained import REWRITER

STORED = ROOT / "tests/stored/format1"
EDITOR = STORED / "dual_editor.pt"
LITERAL, IRONIC = map(list, zip(*toys.ENGLISH.unseen[:10], strict=True))


def shifted(path, out, by):
    state = files.read(path)
    state["model"] = {name: t + by if t.is_floating_point() else t for name, t in state["model"].items()}
    files.save(state, out)
    return out


def test_an_average_in_8_bits_is_within_half_a_step_of_the_mean(tmp_path):
    parts = [shifted(EDITOR, tmp_path / "up.pt", 2), shifted(EDITOR, tmp_path / "down.pt", -2), EDITOR]
    irony("export", *parts, "--int8", "--out", tmp_path / "mean.pt")
    stored = torch.load(tmp_path / "mean.pt", weights_only=True)["model"]
    mean = files.read(tmp_path / "mean.pt")["model"]
    for name, wanted in files.read(EDITOR)["model"].items():
        assert (stored[name].dtype == torch.int8) == (wanted.dim() == 2)
        half_step = wanted.float().abs().amax(dim=1, keepdim=True) / 254 if wanted.dim() == 2 else 0
        assert ((mean[name] - wanted).abs() <= half_step + 2e-3).all()
    assert Rewriter.load(tmp_path / "mean.pt").rewrite(LITERAL) == IRONIC


def test_only_checkpoints_of_one_model_are_averaged(tmp_path):
    cnn = STORED / "text_cnn.pt"
    mean = average([shifted(cnn, tmp_path / "up.pt", 2), shifted(cnn, tmp_path / "same.pt", 0)])["model"]
    assert torch.allclose(mean["logit_shift"], files.read(cnn)["model"]["logit_shift"].float() + 1)
    with pytest.raises(InputError, match="differ in their architecture"):
        average([EDITOR, cnn])
    with pytest.raises(InputError, match="differ in their vocabulary"):
        average([EDITOR, REWRITER])


def test_a_fitted_threshold_splits_its_table(tmp_path):
    model = STORED / "text_cnn.pt"
    detector = Detector.load(model)
    # Labels that 0.5 gets wrong: only the top three of the twenty are positive.
    texts = [text for _, text in sorted(zip(detector.probability(LITERAL + IRONIC), LITERAL + IRONIC, strict=True))]
    labels = [detector.labels[rank >= 17] for rank in range(20)]
    assert [verdict.label for verdict in detector.detect(texts)] != labels
    rows = [json.dumps({"text": text, "label": label}) for text, label in zip(texts, labels, strict=True)]
    toys.write_lines(tmp_path / "table.jsonl", rows)
    irony("export", model, "--fit-threshold", tmp_path / "table.jsonl", "--out", tmp_path / "fitted.pt")
    assert [verdict.label for verdict in Detector.load(tmp_path / "fitted.pt").detect(texts)] == labels


HUB = """
import json, sys
from pathlib import Path
from fairseq import checkpoint_utils
from fairseq.models.transformer import TransformerModel
import fairseq_irony

checkpoint_utils.load_model_ensemble_and_task(sys.argv[2:])  # fairseq's own, until there is a user_dir
for path in map(Path, sys.argv[2:]):
    hub = TransformerModel.from_pretrained(str(path.parent), path.name, user_dir="fairseq_irony")
    texts = json.loads(sys.argv[1])
    answers = [hub.translate(texts[0]), hub.translate(texts), hub.translate(texts, target_style="literal")]
    _, _, task = checkpoint_utils.load_model_ensemble_and_task([str(path)])
    try:
        hub.translate(texts, to="literal")
    except ValueError as error:
        print(json.dumps([*answers, task.settings.styles, str(error)]))
"""


def test_fairseqs_hub_interface_agrees_with_the_api():
    texts = ["I hate  it when my <pad> gets cancelled 😡", "", IRONIC[0]]
    printed = run(sys.executable, "-c", HUB, json.dumps(texts), REWRITER, EDITOR).stdout.splitlines()
    for path, line in zip([REWRITER, EDITOR], printed[-2:], strict=True):
        rewriter = Rewriter.load(path)
        ironic = rewriter.rewrite(texts)
        *answers, error = json.loads(line)
        assert answers == [ironic[0], ironic, rewriter.rewrite(texts, to="literal"), ["literal", "ironic"]]
        assert error.startswith("to is not an option")
