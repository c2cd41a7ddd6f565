"""Starting embeddings for a dictionary, from BERT's: make_embeddings.py DICTIONARY WIDTH OUT"""

import sys
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

BERT = "google-bert/bert-base-uncased"


def main(dictionary: Path, width: int, out: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    table = AutoModel.from_pretrained(BERT).get_input_embeddings().weight.detach()
    known = tokenizer.get_vocab()
    vectors = {}
    for line in dictionary.read_text("utf-8").splitlines():
        piece = line.split(" ")[0]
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
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
