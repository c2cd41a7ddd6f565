"""FLUTE (Chakrabarty et al. 2022): a premise's contradiction is its sarcastic form, and its entailment is literal."""

import json
from pathlib import Path

from common import run, write_lines, write_pairs

from fairseq_irony.text.lines import read_lines


def main(raw: Path, out: Path) -> None:
    for split in "train", "test":
        rows = [json.loads(line) for line in read_lines(raw / "flute-sarcasm" / f"sarcasm_{split}.jsonl")]
        write_pairs(out, split, ((r["premise"], r["hypothesis"]) for r in rows if r["label"] == "Contradiction"))
        write_lines(out / f"{split}.literal", (r["hypothesis"] for r in rows if r["label"] == "Entailment"))


if __name__ == "__main__":
    run(main)
