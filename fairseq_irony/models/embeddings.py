"""Starting an embedding table from a file of vectors."""

from collections.abc import Sequence

from fairseq import utils
from torch import nn

from fairseq_irony.errors import InputError


def load_embeddings(path: str, symbols: Sequence[str], table: nn.Embedding) -> None:
    """The file holds sentencepiece pieces, or else whole words, which serve the pieces that spell them."""
    try:
        vectors = utils.parse_embedding(path)
    except (ValueError, StopIteration):
        raise InputError(f"{path}: not embeddings in word2vec's text format") from None
    if any(len(vector) != table.embedding_dim for vector in vectors.values()):
        raise InputError(f"{path}: the vectors are not {table.embedding_dim} wide, as the model's embeddings are")
    if not any(name.startswith("▁") for name in vectors):
        vectors = {f"▁{word}": vector for word, vector in vectors.items()}
    utils.load_embedding(vectors, symbols[: table.num_embeddings], table)
