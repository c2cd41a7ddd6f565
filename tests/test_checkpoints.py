import json
import os

import pytest
import torch
from commands import ROOT, assert_refused, fairseq, irony, run

from fairseq_irony import Detector, InputError, Rewriter
from fairseq_irony.checkpoints.files import export
from fairseq_irony.pretrained import REWRITER


@pytest.fixture
def altered(tmp_path):
    def save(change, original=REWRITER):
        state = torch.load(original, weights_only=True)
        change(state)
        torch.save(state, tmp_path / "model.pt")
        return tmp_path / "model.pt"

    return save


def test_a_missing_checkpoint_is_named():
    assert_refused(irony("rewrite", "--model", "nowhere.pt", check=False), "nowhere.pt", "no such checkpoint")
    assert_refused(fairseq("interactive", "--path", "nowhere.pt", check=False), "nowhere.pt", "no such checkpoint")


@pytest.mark.parametrize("content", [b"", b"not a model\n", REWRITER.read_bytes()[:5000]], ids=["empty", "text", "cut"])
def test_a_damaged_checkpoint_is_named(tmp_path, content):
    (tmp_path / "model.pt").write_bytes(content)
    with pytest.raises(InputError, match=r"model\.pt: damaged"):
        Rewriter.load(tmp_path / "model.pt")


def test_a_flipped_byte_in_the_weights_is_noticed(tmp_path):
    content = bytearray(REWRITER.read_bytes())
    content[len(content) // 2] ^= 0x40
    (tmp_path / "model.pt").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        Rewriter.load(tmp_path / "model.pt")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda state: state["model"].pop("decoder.norm.bias"), "do not fit together"),
        (lambda state: state["model"].pop("decoder.gap_query.weight.int8_scales"), "not a fairseq-irony checkpoint"),
        (lambda state: state.pop("cfg"), "not a fairseq-irony checkpoint"),
        (lambda state: state["task_state"].update(format=99), "format 99 needs a newer"),
        (lambda state: state["cfg"]["criterion"].update(_name="ctc"), "criterion 'ctc'"),
        (lambda state: state["cfg"]["task"].update(data="${oc.env:HOME}"), "more than plain values"),
        (lambda state: state.update(args={"arch": "transformer"}), "more than plain values"),
    ],
)
def test_a_checkpoint_that_is_not_ours_is_refused(altered, change, cause):
    with pytest.raises(InputError, match=cause):
        Rewriter.load(altered(change))


def test_code_in_a_pickle_is_not_run(altered, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    path = altered(lambda state: state.update(extra=MakesFolder()))
    assert_refused(irony("rewrite", "--model", path, check=False), "nothing in it was run")
    assert_refused(fairseq("interactive", "--path", path, check=False), "nothing in it was run")
    assert not (tmp_path / "ran").exists()


def test_the_user_dir_alone_guards_against_stock_architectures(altered, english_bin):
    path = altered(lambda state: state["cfg"]["model"].update(_name="transformer"))
    stock_task = ["--task", "translation", "-s", "literal", "-t", "ironic"]
    result = run(
        "fairseq-interactive", english_bin, "--user-dir", "fairseq_irony", *stock_task, "--path", path, check=False
    )
    assert_refused(result, "model 'transformer'")


def test_weights_that_overflow_are_not_exported(altered, tmp_path):
    path = altered(lambda state: state["model"]["encoder.norm.bias"].fill_(1e6))
    with pytest.raises(InputError, match="not be finite in 16 bits"):
        export(path, tmp_path / "out.pt", bits=16)
    assert not (tmp_path / "out.pt").exists()


def deepen_backbone(state):
    files = state["task_state"]["backbone_files"]
    files["config"] = json.dumps(json.loads(files["config"]) | {"num_hidden_layers": 10**6})


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("text_cnn", lambda state: state["model"]["logit_shift"].fill_(torch.nan), "logit_shift are not finite"),
        ("text_cnn", lambda state: state["task_state"].update(threshold=torch.nan), "threshold is not finite"),
        ("text_cnn", lambda state: state["cfg"]["model"].update(filter_widths="3,9999999"), "filter_widths is"),
        ("dual_editor", lambda state: state["model"]["encoder.norm.bias"][3].fill_(torch.inf), "not finite"),
        ("dual_editor", lambda state: state["task_state"]["settings"].update(max_words=0), "max-words"),
        ("dual_editor", lambda state: state["task_state"]["settings"].update(max_words=10**9), "max-words"),
        ("dual_editor", lambda state: state["cfg"]["model"].update(encoder_layers=10**6), "encoder_layers is"),
        ("dual_editor", lambda state: state["cfg"]["model"].update(encoder_embed_dim=10**5), "encoder_embed_dim is"),
        ("dual_editor", lambda state: state["cfg"]["model"].update(encoder_attention_heads=0), "do not fit"),
        ("rcnn_roberta", deepen_backbone, "num_hidden_layers is"),
    ],
)
def test_absurd_numbers_are_refused(altered, name, change, cause):
    path = altered(change, ROOT / "tests" / "stored" / "format1" / f"{name}.pt")
    with pytest.raises(InputError, match=rf"model\.pt: .*{cause}"):
        (Rewriter if "dual" in name else Detector).load(path)
