"""SIGN (Peled and Reichart 2017): sarcastic tweets, each with five literal rewrites by people."""

import ast
from pathlib import Path

from common import run, write_pairs

from fairseq_irony.io.lines import read_lines


def main(raw: Path, out: Path) -> None:
    for split, name in ("train", "train"), ("valid", "dev"), ("test", "test"):
        rows = map(ast.literal_eval, read_lines(raw / "sign" / f"{name}.txt"))
        write_pairs(out, split, ((literal, ironic) for ironic, literal in rows if literal != ironic))


if __name__ == "__main__":
    run(main)
