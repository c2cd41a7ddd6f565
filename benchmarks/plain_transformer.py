"""The peer: fairseq's own Transformer at the size of Zhu et al., on the same text cut by sentencepiece.

It is untrained, so its outputs are held to the length of their inputs, as a trained rewriter's would be.
"""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import sentencepiece

SIZE = """
    --encoder-layers 4 --decoder-layers 4 --encoder-embed-dim 128 --decoder-embed-dim 128 --share-all-embeddings
    --encoder-ffn-embed-dim 512 --decoder-ffn-embed-dim 512 --encoder-attention-heads 4 --decoder-attention-heads 4
""".split()  # noqa: SIM905
BEAM, BATCH = 5, 64


def call(*command: Any) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, encoding="utf-8").stdout


def build(folder: Path, sources: Sequence[str], targets: Sequence[str]) -> None:
    """Write the tokenizer, the binarised pairs, the checkpoint and its CTranslate2 form."""
    folder.mkdir(parents=True, exist_ok=True)
    options = {"vocab_size": 8000, "model_type": "bpe", "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(sources), model_prefix=folder / "spm", **options)
    for side, lines in ("a", sources), ("b", targets):
        pieces = tokenizer(folder).encode(list(lines), out_type=str)
        (folder / f"train.{side}").write_text("".join(" ".join(row) + "\n" for row in pieces), "utf-8")
    pairs = ["-s", "a", "-t", "b", "--joined-dictionary", "--trainpref", folder / "train"]
    call("fairseq-preprocess", *pairs, "--destdir", folder / "bin")
    training = ["--optimizer", "adam", "--batch-size", 32, "--max-update", 1, "--disable-validation"]
    call("fairseq-train", folder / "bin", "--arch", "transformer", *SIZE, *training, "--save-dir", folder)
    # Stock checkpoints hold a Namespace, which torch loads only when told to. This one was written just above.
    converter = [sys.executable, "-m", "ctranslate2.converters.fairseq", "--unsafe_deserialization"]
    paths = [
        "--model_path",
        folder / "checkpoint_last.pt",
        "--data_dir",
        folder / "bin",
        "--output_dir",
        folder / "ct2",
    ]
    call(*converter, *paths, "--quantization", "int8")


def tokenizer(folder: Path) -> Any:
    return sentencepiece.SentencePieceProcessor(model_file=str(folder / "spm.model"))


def batches(folder: Path, lines: Sequence[str]) -> Iterator[tuple[list[list[str]], int]]:
    """Sorted by length, each with the mean length of its lines."""
    pieces = sorted(tokenizer(folder).encode(list(lines), out_type=str), key=len)
    for start in range(0, len(pieces), BATCH):
        batch = pieces[start : start + BATCH]
        yield batch, max(1, round(sum(map(len, batch)) / len(batch)))
