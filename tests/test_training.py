"""`fairseq-irony train`, resuming, and data from stock fairseq-preprocess."""

import io
import shutil

import pytest
import sentencepiece
import torch
import toys
from commands import SMALL, assert_refused, best, fairseq, fairseq_train, irony, printed, run

from fairseq_irony import InputError, Rewriter
from fairseq_irony.data.binarize import binarize
from fairseq_irony.data.datasets import TrainingDataset
from fairseq_irony.data.folder import DataFolder
from fairseq_irony.text.settings import Settings


def test_train_ends_in_a_self_contained_model_and_resumes(tmp_path):
    text, out = toys.ENGLISH.write(tmp_path / "text"), tmp_path / "run"
    command = [
        "train",
        text,
        "--out",
        out,
        "--minutes",
        1.5,
        "--",
        *SMALL,
        "--batch-size",
        16,
        "--lr",
        0.004,
        "--max-update",
    ]
    irony(*command[:4], "--rewards", "none", *command[4:], 20)
    assert not (out / "rewards").exists()
    command[4:4] = ["--rewards", "style,sentiment"]
    result = irony(*command, 200)
    assert result.stdout == f"{out / 'model.pt'}\n"
    assert "validation loss" in result.stderr
    assert "The rewards take self_gm from" in result.stderr
    log = (out / "train.log").read_text()
    assert "@ 20 updates" in log
    assert "reward_sentiment" in log
    irony(*command, 200)
    assert (out / "train.log").read_text() == log, "no stage runs again"

    (text / "train.ironic").write_text("Something else.\n")
    assert_refused(irony(*command, 300, check=False), "other text")

    model = shutil.move(out / "model.pt", tmp_path)
    shutil.rmtree(out)
    assert str(tmp_path) not in repr(torch.load(model, weights_only=True))
    literal, ironic = zip(*toys.ENGLISH.unseen, strict=True)
    assert Rewriter.load(model).rewrite(literal) == list(ironic)
    assert Rewriter.load(model).rewrite(["WE HATE FIXING THE CAR TODAY."]) == ["WE LOVE FIXING THE CAR TODAY."]


def test_train_imports_nothing_from_the_working_folder(tmp_path):
    toys.ENGLISH.write(tmp_path / "text")
    (tmp_path / "random.py").write_text("raise SystemExit('a script of the user')")
    irony("train", "text", "--out", "run", "--rewards", "none", "--", *SMALL, "--max-update", 1, cwd=tmp_path)
    assert (tmp_path / "run" / "model.pt").exists()


def test_train_refuses_an_empty_corpus(tmp_path):
    text = toys.ENGLISH.write(tmp_path / "text")
    (text / "train.ironic").write_text("\n \n")
    assert_refused(irony("train", text, "--out", tmp_path / "run", check=False), "train.ironic", "empty")
    assert not (tmp_path / "run").exists()


def test_a_wrong_start_never_overwrites_a_checkpoint(english_bin, tmp_path):
    fairseq_train(english_bin, tmp_path, "dual_editor", 2)
    saved = (tmp_path / "checkpoint_last.pt").read_bytes()
    mistyped = fairseq_train(english_bin, tmp_path, "dual_editor", 4, "--restore-file", "lsat.pt", check=False)
    assert_refused(mistyped, "lsat.pt", "no such checkpoint")
    irony("binarize", english_bin.with_name("text"), "--out", tmp_path / "other", "--vocab-size", 60)
    assert_refused(fairseq_train(tmp_path / "other", tmp_path, "dual_editor", 4, check=False), "another vocabulary")
    assert_refused(fairseq_train(english_bin, tmp_path, "dual_transformer", 4, check=False), "--arch")
    assert (tmp_path / "checkpoint_last.pt").read_bytes() == saved
    (tmp_path / "checkpoint_last.pt").unlink()
    assert_refused(
        fairseq_train(english_bin, tmp_path, "dual_editor", 4, check=False), "checkpoint_best.pt", "overwrite"
    )


def preprocess(folder, splits, *options):
    """What a practitioner has: a sentencepiece model with default settings, and fairseq-preprocess's output."""
    model = io.BytesIO()
    lines = [line for pairs in splits.values() for pair in pairs for line in pair]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=model, vocab_size=90, hard_vocab_limit=False, minloglevel=2
    )
    tokenizer = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    for split, pairs in splits.items():
        for side, style in enumerate(["du", "sie"]):
            toys.write_lines(
                folder / f"{split}.{style}", [" ".join(tokenizer.encode(p[side], out_type=str)) for p in pairs]
            )
    prefixes = [part for split in splits for part in (f"--{split}pref", folder / split)]
    run("fairseq-preprocess", "-s", "du", "-t", "sie", *prefixes, "--destdir", folder / "bin", *options)
    (folder / "bin" / "mine.model").write_bytes(model.getvalue())
    return folder / "bin"


def test_trains_on_pairs_from_stock_preprocess(tmp_path):
    pairs = toys.GERMAN.shuffled()
    data = preprocess(tmp_path, {"train": pairs[60:], "valid": pairs[40:60], "test": pairs[:40]}, "--joined-dictionary")
    only_pairs = [part for name in ("denoise", "backtranslate", "style-noise") for part in (f"--{name}-weight", 0)]
    assert "pair_loss" in fairseq_train(data, tmp_path, "dual_editor", 200, *only_pairs).stdout

    path = tmp_path / "checkpoint_last.pt"
    result = fairseq("generate", data, "--path", path, "--post-process", "sentencepiece")
    assert best(result) == [formal for _, formal in pairs[:40]] == [texts[0] for texts in printed(result, "T")]
    assert "BLEU = 100" in result.stdout
    # This sentencepiece model has no piece for these characters, and would normalise the ligature.
    [rewritten] = best(fairseq("interactive", "--path", path, lines=[f"{pairs[0][0]} ﬁ 東京 ☃"]))
    assert rewritten.endswith(" ☃")
    assert "können Sie" in rewritten


def test_unpaired_files_with_the_names_of_pairs_are_not_paired(tmp_path):
    pairs = toys.GERMAN.shuffled()
    strangers = [(a[0], b[1]) for a, b in zip(pairs[:300], pairs[300:], strict=False)]
    split = DataFolder(preprocess(tmp_path, {"train": strangers}, "--joined-dictionary")).split("train")
    assert [len(side) for side in split.pairs] == [0, 0]
    assert (split.lines[0][7], split.lines[1][7]) == strangers[7]


def test_separate_dictionaries_are_refused_with_the_remedy(tmp_path):
    with pytest.raises(InputError, match="--joined-dictionary"):
        DataFolder(preprocess(tmp_path, {"train": toys.GERMAN.pairs}))


def test_directed_pairs_teach_one_direction_each(tmp_path):
    text = tmp_path / "text"
    text.mkdir()
    for name, line in ("a-b.a", "one"), ("a-b.b", "two"), ("b-a.b", "three"), ("b-a.a", "four"):
        toys.write_lines(text / f"train.{name}", [line] * 30)
        toys.write_lines(text / f"valid.{name}", [line])
    binarize(text, tmp_path / "bin", ("a", "b"), english=False, vocab_size=50)
    split, settings = DataFolder(tmp_path / "bin").split("train"), Settings(("a", "b"), False, 64, (0.5, 0.5))

    def taught(directed):
        dataset = TrainingDataset(split, settings, 1, directed)
        batch = dataset.collater([dataset[i] for i in range(len(dataset))])
        return [set(direction) for direction in batch["pair_texts"]]

    assert taught(directed=True) == [{("three", "four")}, {("one", "two")}]
    assert taught(directed=False) == [{("three", "four"), ("two", "one")}, {("one", "two"), ("four", "three")}]
