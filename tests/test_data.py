"""Binarising, and the vocabulary."""

import json
import pickle

import pytest
import toys
from hypothesis import given
from test_text import texts

from fairseq_irony import InputError
from fairseq_irony.data.binarize import binarize
from fairseq_irony.data.corpus import MANIFEST, Corpus

STYLES = ("literal", "ironic")


@pytest.fixture(scope="module")
def vocabulary(english_bin):
    return pickle.loads(pickle.dumps(Corpus(english_bin).vocabulary))


@given(text=texts)
def test_any_text_survives_the_vocabulary(vocabulary, text):
    tokens = vocabulary.encode_text(text)
    assert vocabulary.decode_text(tokens) == text
    assert all(token >= vocabulary.nspecial for token in tokens[:-1])


def make(folder, files):
    for name, lines in files.items():
        toys.write_lines(folder / name, lines)
    binarize(folder, folder / "bin", STYLES, english=True, vocab_size=8000)
    return Corpus(folder / "bin")


def test_binarised_text_is_the_typed_text(tmp_path):
    lines = ["I  HATE\t<unk> ▁ 東京 ", "ok"]
    files = {f"{split}.{style}": ["", *lines] for split in ("train", "valid") for style in STYLES}
    files |= {"train.ironic-literal.literal": ["bad"], "train.ironic-literal.ironic": ["good"]}
    split = make(tmp_path, files).split("train")
    assert list(split.lines[0]) == lines
    assert [list(side) for side in split.pairs] == [["bad"], ["good"]]


def test_validation_lines_are_held_out_if_there_are_none(tmp_path):
    lines = [pair[0] for pair in toys.ENGLISH.pairs[:100]]
    corpus = make(tmp_path, {"train.literal": lines, "train.ironic": lines})
    train, valid = (list(corpus.split(name).lines[0]) for name in ("train", "valid"))
    assert len(valid) == 5
    assert sorted(train + valid) == sorted(lines)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"train.literal": ["a"]}, "train.ironic: no such file"),
        ({"train.literal": ["a"], "train.ironic": []}, "train.ironic: the corpus is empty"),
        ({"train.literal": ["静か"], "train.ironic": ["です"]}, "--text-rules"),
        ({"train.literal-ironic.literal": ["a", "b"], "train.literal-ironic.ironic": ["c"]}, r"\.ironic, line 2"),
    ],
)
def test_bad_corpora_are_refused_and_nothing_is_written(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        make(tmp_path, files)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(files)


def test_binarising_again_replaces_only_its_own_files(tmp_path):
    files = {"train.literal": ["a b"], "train.ironic": ["c d"]}
    make(tmp_path, files | {"test.literal": ["e"]})
    (tmp_path / "test.literal").unlink()
    (tmp_path / "bin" / "notes.txt").write_text("mine")
    assert not make(tmp_path, files).split("test").lines[0]
    assert (tmp_path / "bin" / "notes.txt").read_text() == "mine"

    (tmp_path / "bin" / MANIFEST).unlink()
    with pytest.raises(InputError, match="not empty"):
        make(tmp_path, files)


def test_damaged_and_newer_data_are_refused(tmp_path):
    corpus = make(tmp_path, {"train.literal": ["a b"], "train.ironic": ["c d"]})
    (corpus.folder / "train.ironic.bin").write_bytes(b"\0")
    with pytest.raises(InputError, match=r"train\.ironic\.bin: damaged"):
        corpus.split("train")
    (corpus.folder / MANIFEST).write_text(json.dumps(corpus.manifest | {"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        Corpus(corpus.folder)
