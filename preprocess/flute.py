"""FLUTE (Chakrabarty et al. 2022): a premise's contradiction is its sarcastic form, and its entailment is literal."""

import json
from pathlib import Path

from common import run, write_lines, write_pairs

from fairseq_irony.io.lines import read_lines


def main(raw: Path, out: Path) -> None:
    paths = {split: raw / "flute-sarcasm" / f"sarcasm_{split}.jsonl" for split in ("train", "test")}
    splits = {split: list(map(json.loads, read_lines(path))) for split, path in paths.items()}
    for split, rows in splits.items():
        write_pairs(out, split, ((r["premise"], r["hypothesis"]) for r in rows if r["label"] == "Contradiction"))
        write_lines(out / f"{split}.literal", (r["hypothesis"] for r in rows if r["label"] == "Entailment"))

    # The two hypotheses of one premise often differ in a single word.
    tested = {r["premise"] for r in splits["test"]}
    rows = [r for r in splits["train"] if r["premise"] not in tested]
    literal = {r["premise"]: r["hypothesis"] for r in rows if r["label"] == "Entailment"}
    sarcastic = (r for r in rows if r["label"] == "Contradiction" and r["premise"] in literal)
    write_pairs(out, "train", ((literal[r["premise"]], r["hypothesis"]) for r in sarcastic), "hypotheses")


if __name__ == "__main__":
    run(main)
