"""Starting embeddings for a small model, from BERT's by PCA: make_embeddings.py WIDTH OUT"""

import sys
from pathlib import Path

import torch

from fairseq_irony.models.backbone import load_pretrained
from fairseq_irony.models.bert_start import piece_vectors


def main(width: int, out: Path) -> None:
    bert, tokenizer = load_pretrained("google-bert/bert-base-uncased")
    pieces = [f"▁{name}".removeprefix("▁##") for name in sorted(tokenizer.get_vocab()) if not name.startswith("[")]
    vectors = piece_vectors(pieces, tokenizer, bert.get_parameter("embeddings.word_embeddings.weight").detach())

    centred = torch.stack(list(vectors.values()))
    centred -= centred.mean(dim=0)
    reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:width].T
    rows = torch.nn.functional.normalize(reduced, dim=1).tolist()  # as long as the random ones they replace
    lines = [" ".join([piece, *(f"{x:.5f}" for x in row)]) for piece, row in zip(vectors, rows, strict=True)]
    out.write_text("\n".join([f"{len(lines)} {width}", *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
