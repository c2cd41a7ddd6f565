"""Starting an embedding table from a file of vectors."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from fairseq_irony.errors import InputError
from fairseq_irony.io.lines import read_lines


@torch.no_grad()
def load_embeddings(path: str, symbols: Sequence[str], table: nn.Embedding) -> None:
    """The file holds sentencepiece pieces, or else whole words, which serve the pieces that spell them."""
    rows = {symbol: row for row, symbol in enumerate(symbols[: table.num_embeddings])}
    vectors, holds_pieces = {}, False
    for name, numbers, where in _entries(path, table.embedding_dim):
        holds_pieces |= name.startswith("▁")
        if name in rows or f"▁{name}" in rows:
            vectors[name] = _vector(numbers, where)
    found = {name if holds_pieces else f"▁{name}": vector for name, vector in vectors.items()}
    if rows.keys().isdisjoint(found):
        raise InputError(f"{path}: no vector for any of the model's pieces")
    for symbol in rows.keys() & found:
        table.weight[rows[symbol]] = found[symbol]


def _entries(path: str, width: int) -> Iterator[tuple[str, list[str], str]]:
    """Each name, its numbers and its place, in word2vec's text format. GloVe's lacks the first line of two counts."""
    for number, line in enumerate(read_lines(Path(path), encoding="utf-8"), 1):
        name, *numbers = line.rstrip(" ").split(" ")
        where = f"{path}, line {number}"
        if len(numbers) == width:
            yield name, numbers, where
        elif line.strip() and not (number == 1 and name.isdecimal() and len(numbers) == 1):
            raise InputError(f"{where}: not a word and {width} numbers, which is how wide the model's embeddings are")


def _vector(numbers: list[str], where: str) -> Tensor:
    try:
        vector = torch.tensor(list(map(float, numbers)))
        if vector.isfinite().all():
            return vector
    except ValueError:
        pass
    raise InputError(f"{where}: the vector holds something that is not a finite number")
