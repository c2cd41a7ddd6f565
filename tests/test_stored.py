"""Checkpoints and binarised data that each released format wrote. They are never written again."""

import json
import shutil
from pathlib import Path

import pytest
import toys
from commands import fairseq_train

from fairseq_irony import Detector, InputError, Rewriter
from fairseq_irony.checkpoints.files import FORMAT
from fairseq_irony.data.folder import MANIFEST, DataFolder

STORED = Path(__file__).parent / "stored"
WANTED = json.loads((STORED / "outputs.json").read_text("utf-8"))


@pytest.mark.parametrize("name", WANTED)
def test_a_stored_checkpoint_gives_what_it_gave(name):
    texts, wanted = zip(*WANTED[name].items(), strict=True)
    if "dual" in name:
        backbone = STORED / "format4" / "t5" if "seq2seq" in name else None
        assert Rewriter.load(STORED / name, backbone=backbone).rewrite(texts) == list(wanted)
    else:
        assert Detector.load(STORED / name, full_precision=True).probability(texts) == pytest.approx(wanted, abs=1e-4)


def test_every_format_has_a_stored_checkpoint():
    assert {name.split("/")[0] for name in WANTED} == {f"format{n + 1}" for n in range(FORMAT)}


def test_stored_data_is_read_and_trains_a_stored_model(tmp_path):
    assert list(DataFolder(STORED / "format1" / "bin").split("test").lines[1]) == [b for _, b in toys.ENGLISH.unseen]
    sizes = ["--encoder-embed-dim", 16, "--encoder-ffn-embed-dim", 32, "--decoder-ffn-embed-dim", 32]
    start = ["--finetune-from-model", STORED / "format1" / "dual_editor.pt", "--lr", 1e-5]
    fairseq_train(STORED / "format1" / "bin", tmp_path, "dual_editor", 2, *sizes, *start)
    texts, wanted = zip(*WANTED["format1/dual_editor.pt"].items(), strict=True)
    assert Rewriter.load(tmp_path / "checkpoint_last.pt").rewrite(texts) == list(wanted)


def test_newer_data_is_refused_by_name(tmp_path):
    folder = shutil.copytree(STORED / "format1" / "bin", tmp_path / "bin")
    (folder / MANIFEST).write_text('{"format": 99}')
    with pytest.raises(InputError, match="data format 99 needs a newer"):
        DataFolder(folder)
