"""The peer: fairseq's own Transformer at the size of Zhu et al., on the same text cut by sentencepiece.

It is untrained, so its outputs are held to the length of their inputs, as a trained rewriter's would be.
"""

import shutil
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import sentencepiece
from timing import measure

SIZE = """
    --encoder-layers 4 --decoder-layers 4 --encoder-embed-dim 128 --decoder-embed-dim 128 --share-all-embeddings
    --encoder-ffn-embed-dim 512 --decoder-ffn-embed-dim 512 --encoder-attention-heads 4 --decoder-attention-heads 4
""".split()  # noqa: SIM905
BEAM, BATCH = 5, 64


def build(folder: Path, lines: Sequence[str]) -> None:
    """Write the tokenizer, the dictionary, the checkpoint and its CTranslate2 form."""
    folder.mkdir(parents=True, exist_ok=True)
    options: dict[str, Any] = {"vocab_size": 8000, "model_type": "bpe", "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(lines), model_prefix=folder / "spm", **options)
    (folder / "dict.txt").write_text(
        "".join(f"{tokenizer(folder).id_to_piece(i)} 1\n" for i in range(3, 8000)), "utf-8"
    )
    data = binarize(folder, "bin", {"a": lines[:64], "b": lines[:64]})
    training = ["--optimizer", "adam", "--lr", 0, "--batch-size", 32, "--max-update", 1, "--disable-validation"]
    measure("fairseq-train", data, "--arch", "transformer", *SIZE, *training, "--save-dir", folder)
    converter = [sys.executable, "-m", "ctranslate2.converters.fairseq", "--unsafe_deserialization"]
    paths = ["--model_path", folder / "checkpoint_last.pt", "--data_dir", data, "--output_dir", folder / "ct2"]
    measure(*converter, *paths, "--quantization", "int8")


def binarize(folder: Path, name: str, sides: dict[str, Sequence[str]]) -> Path:
    for side, lines in sides.items():
        pieces = tokenizer(folder).encode(list(lines), out_type=str)
        (folder / f"text.{side}").write_text("".join(" ".join(row) + "\n" for row in pieces), "utf-8")
    text = ["--trainpref", folder / "text", "--validpref", folder / "text", "--srcdict", folder / "dict.txt"]
    shutil.rmtree(folder / name, ignore_errors=True)  # an earlier run's
    measure("fairseq-preprocess", "-s", "a", "-t", "b", "--joined-dictionary", *text, "--destdir", folder / name)
    return folder / name


def monolingual(folder: Path, first: Sequence[str], second: Sequence[str]) -> Path:
    """As the online_backtranslation task wants it: dict.txt, LANG/train.*, and a validation pair."""
    data = binarize(folder, "mono", {"a": first, "b": second})
    shutil.copy(folder / "dict.txt", data)
    for side in "ab":
        (data / side).mkdir(exist_ok=True)
        for suffix in "bin", "idx":
            shutil.copy(data / f"train.a-b.{side}.{suffix}", data / side / f"train.{suffix}")
    return data


@cache
def tokenizer(folder: Path) -> Any:
    return sentencepiece.SentencePieceProcessor(model_file=str(folder / "spm.model"))


def batches(folder: Path, lines: Sequence[str], size: int = BATCH) -> Iterator[tuple[list[list[str]], int]]:
    """Sorted by length, each with the mean length of its lines."""
    pieces = sorted(tokenizer(folder).encode(list(lines), out_type=str), key=len)
    for start in range(0, len(pieces), size):
        batch = pieces[start : start + size]
        yield batch, max(1, round(sum(map(len, batch)) / len(batch)))
