"""Binarising, and the vocabulary."""

import json
import pickle

import pytest
import toys
from commands import ROOT, irony
from hypothesis import given
from test_text import texts

from fairseq_irony import InputError
from fairseq_irony.corpus.copies import key
from fairseq_irony.corpus.held_out import HeldOutFilter, assign_splits
from fairseq_irony.corpus.pairs import is_minimal
from fairseq_irony.data.binarize import binarize
from fairseq_irony.data.datasets import TrainingDataset
from fairseq_irony.data.folder import MANIFEST, DataFolder
from fairseq_irony.text.settings import Settings

STYLES = ("literal", "ironic")


@pytest.fixture(scope="module")
def vocabulary(english_bin):
    return pickle.loads(pickle.dumps(DataFolder(english_bin).vocabulary))


@given(text=texts)
def test_any_text_survives_the_vocabulary(vocabulary, text):
    tokens = vocabulary.encode_text(text)
    assert vocabulary.decode_text(tokens) == text
    assert all(token >= vocabulary.nspecial for token in tokens[:-1])


def make(folder, files):
    for name, lines in files.items():
        toys.write_lines(folder / name, lines)
    binarize(folder, folder / "bin", STYLES, english=True, vocab_size=8000)
    return DataFolder(folder / "bin")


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


def test_no_held_out_line_has_a_copy_in_any_training_file(tmp_path):
    literal, ironic = zip(*toys.ENGLISH.shuffled()[:600], strict=True)
    files = {
        "train.literal": [f"@sam {line.upper()}!" for line in literal[::-1]],
        "train.ironic": ironic[100:] + literal[:50],
        "train.literal-ironic.literal": literal[:300],
        "train.literal-ironic.ironic": ironic[:100] * 3,  # each has three partners
        "train.ironic-literal.literal": literal[300:400] * 2,
        "train.ironic-literal.ironic": ironic[400:],
    }

    def keys(split):
        return [key(line) for lines in (*split.lines, *split.pairs) for line in lines]

    corpus = make(tmp_path, files)
    train, valid = corpus.split("train"), corpus.split("valid")
    assert not set(keys(train)) & set(keys(valid))
    assert sorted(keys(train) + keys(valid)) == sorted(key(line) for lines in files.values() for line in lines)
    assert 25 <= len(valid.pairs[0]) <= 75
    held_out = sorted(keys(valid))
    assert sorted(keys(make(tmp_path, {name: lines[::-1] for name, lines in files.items()}).split("valid"))) == held_out


def test_a_line_with_many_copies_does_not_fill_the_validation_split():
    for word in "thanks ok yes no sure fine right well good bad".split():
        rows = [[word]] * 30 + [[line] for line, _ in toys.ENGLISH.unseen]
        [splits] = assign_splits([rows], one_in=3, most=100)
        assert (splits[:30], splits.count("valid")) == (["train"] * 30, 23)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"train.literal": ["a"]}, "train.ironic: no such file"),
        ({"train.literal": ["a"], "train.ironic": []}, "train.ironic: the corpus is empty"),
        ({"train.literal": ["静か", "家"], "train.ironic": ["です", "庭"]}, "--text-rules"),
        ({"train.literal": ["a", "b"], "train.ironic": ["c", "C!", "c 2"]}, "too few different ironic lines"),
        ({"train.literal-ironic.literal": ["a", "b"], "train.literal-ironic.ironic": ["c"]}, r"\.ironic, line 2"),
    ],
)
def test_bad_corpora_are_refused_and_nothing_is_written(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        make(tmp_path, files)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(files)


def test_binarising_again_replaces_only_its_own_files(tmp_path):
    files = {"train.literal": ["a", "b"], "train.ironic": ["c", "d"]}
    make(tmp_path, files | {"test.literal": ["e"]})
    (tmp_path / "test.literal").unlink()
    (tmp_path / "bin" / "notes.txt").write_text("mine")
    assert not make(tmp_path, files).split("test").lines[0]
    assert (tmp_path / "bin" / "notes.txt").read_text() == "mine"

    (tmp_path / "bin" / MANIFEST).unlink()
    with pytest.raises(InputError, match="not empty"):
        make(tmp_path, files)


def test_damaged_and_newer_data_are_refused(tmp_path):
    corpus = make(tmp_path, {"train.literal": ["a", "b"], "train.ironic": ["c", "d"]})
    (corpus.folder / "train.ironic.bin").write_bytes(b"\0")
    with pytest.raises(InputError, match=r"train\.ironic\.bin: damaged"):
        corpus.split("train")
    (corpus.folder / MANIFEST).write_text(json.dumps(corpus.manifest | {"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        DataFolder(corpus.folder)


def test_binarize_like_takes_a_checkpoints_vocabulary(tmp_path):
    stored = ROOT / "tests/stored/format1"
    text = toys.GERMAN.write(tmp_path / "text")
    arguments = ["binarize", text, "--out", tmp_path / "bin", "--styles", ",".join(toys.GERMAN.styles), "--like"]
    irony(*arguments, stored / "dual_editor.pt")
    data = DataFolder(tmp_path / "bin")
    assert data.vocabulary.pieces == DataFolder(stored / "bin").vocabulary.pieces
    assert list(data.split("test").lines[1]) == [formal for _, formal in toys.GERMAN.unseen]
    with pytest.raises(InputError, match="not a rewriter"):
        binarize(text, tmp_path / "bin", toys.GERMAN.styles, False, 300, like=stored / "text_cnn.pt")


def test_the_held_out_filter_knows_a_copy_on_either_side_of_a_pair():
    held_out = HeldOutFilter(["@kim I don't love Mondays! #sarcasm", "12345"])
    assert not held_out.allows("i do n't love mondays .")
    assert not held_out.allows("Another line", "I don't love Mondays https://t.example/x")
    assert held_out.allows("I don't love Tuesdays!", "67890")


@pytest.mark.parametrize(
    ("rewrite", "minimal"),
    [
        ("I love it when the bus to work is late again", True),
        ("Great, I love it when the bus to work is on time again", True),
        ("I hate it when the bus to work is late again!!", False),  # no word differs
        ("We hate that when a bus to school is late again", False),  # four edits
        ("I hate it when nobody ever comes on time late again", False),  # one long edit
    ],
)
def test_a_minimal_pair_has_a_few_short_edits(rewrite, minimal):
    assert is_minimal(("I hate it when the bus to work is late again", rewrite)) == minimal


def test_lines_are_ordered_by_the_length_that_the_model_gives_them(english_bin):
    def vowels(text):
        return sum(map(text.count, "aeiou"))

    dataset = TrainingDataset(DataFolder(english_bin).split("train"), Settings(STYLES, True), seed=1, length=vowels)
    counts = [vowels(dataset[i].lines[0].typed) for i in range(len(dataset))]
    assert counts == sorted(counts) != counts[::-1]


def test_a_batch_holds_different_pairs_though_there_are_few(tmp_path):
    text = toys.ENGLISH.write(tmp_path / "text")
    for style in STYLES:
        toys.write_lines(text / f"train.literal-ironic.{style}", [f"{style} {'so ' * n}good" for n in range(16)])
    binarize(text, tmp_path / "bin", STYLES, True, 200)
    dataset = TrainingDataset(DataFolder(tmp_path / "bin").split("train"), Settings(STYLES, True), seed=1)
    assert len({dataset[i].pairs[1].source.typed for i in range(16)}) > 6
