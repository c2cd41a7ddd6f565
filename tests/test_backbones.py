"""A pretrained model that cannot be used is refused, with the true cause."""

import json
import shutil

import opinions
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

from fairseq_irony import InputError
from fairseq_irony.models.backbone import load_pretrained
from fairseq_irony.models.scorers import LanguageModel

REVISION = "0" * 40


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return opinions.write_backbone(tmp_path_factory.mktemp("whole"))


@pytest.fixture
def cached(whole, tmp_path, monkeypatch):
    """The folder of toy/encoder in an offline cache of Hugging Face."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "models--toy--encoder"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs" / "main").write_text(REVISION)
    return shutil.copytree(whole, repository / "snapshots" / REVISION)


def cut(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:100])


def configured(**sizes):
    def change(folder):
        (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | sizes))

    return change


def with_nan(folder):
    weights = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
    weights["embeddings.LayerNorm.bias"][0] = torch.nan
    save_file(weights, folder / "model.safetensors")


def with_slow_tokenizer(folder):
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "ByT5Tokenizer"}')


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (cut("model.safetensors"), "damaged"),
        (cut("config.json"), "damaged"),
        (cut("tokenizer.json"), "damaged"),
        (with_nan, "damaged.*not finite"),
        (configured(intermediate_size=8), "damaged.*sizes"),
        (configured(num_hidden_layers=2), "lacks 16 of the weights"),
        (with_slow_tokenizer, "no fast tokenizer"),
    ],
)
def test_a_faulty_backbone_is_not_called_a_network_fault(cached, change, cause):
    assert load_pretrained("toy/encoder")
    change(cached)
    for name in "toy/encoder", str(cached):
        with pytest.raises(InputError, match=cause) as raised:
            load_pretrained(name)
        assert "damaged" not in cause or "models--toy--encoder" in str(raised.value)


@pytest.mark.parametrize("name", ["models/encodr", "./encoder", "a/b/c", "~/encoder"])
def test_a_missing_folder_is_not_downloaded(cached, tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    with pytest.raises(InputError, match="no such folder"):
        load_pretrained(name)
    assert "Downloading" not in capsys.readouterr().err


def test_an_encoder_is_no_language_model(cached):
    from transformers import AutoConfig, RobertaForMaskedLM

    with pytest.raises(InputError, match=r"lacks .* lm_head"):
        LanguageModel(str(cached), torch.device("cpu"))
    RobertaForMaskedLM(AutoConfig.from_pretrained(cached)).save_pretrained(cached)
    with pytest.raises(InputError, match="must be causal"):
        LanguageModel(str(cached), torch.device("cpu"))


def test_the_unused_pooler_may_hold_anything(whole, tmp_path):
    folder = shutil.copytree(whole, tmp_path / "copy")
    weights = load_file(folder / "model.safetensors")
    weights["pooler.dense.weight"].fill_(torch.nan)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    assert load_pretrained(str(folder))[0].pooler is None
