"""Starting embeddings for a dictionary, or for all of BERT's pieces: make_embeddings.py WIDTH OUT [DICTIONARY]"""

import sys
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

BERT = "google-bert/bert-base-uncased"


def main(width: int, out: Path, dictionary: Path | None = None) -> None:
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    table = AutoModel.from_pretrained(BERT).get_input_embeddings().weight.detach()
    known = tokenizer.get_vocab()
    vectors = {}
    if dictionary:
        pieces = [line.split(" ")[0] for line in dictionary.read_text("utf-8").splitlines()]
    else:
        pieces = [f"▁{name}".removeprefix("▁##") for name in sorted(known) if not name.startswith("[")]
    for piece in pieces:
        ids = [known[f"##{piece}"]] if f"##{piece}" in known else tokenizer.encode(piece.lstrip("▁"))[1:-1]
        if ids and not piece.startswith("<0x"):
            vectors[piece] = table[ids].mean(dim=0)

    centred = torch.stack(list(vectors.values()))
    centred -= centred.mean(dim=0)
    reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:width].T
    rows = torch.nn.functional.normalize(reduced, dim=1).tolist()  # as long as the random ones they replace
    lines = [" ".join([piece, *(f"{x:.5f}" for x in row)]) for piece, row in zip(vectors, rows, strict=True)]
    out.write_text("\n".join([f"{len(lines)} {width}", *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main(int(sys.argv[1]), *map(Path, sys.argv[2:]))
