"""FigLang 2020 (Ghosh et al. 2020): replies on Reddit and Twitter, without their threads."""

import json
from pathlib import Path

from common import run, tidy, write_table

from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.settings import IRONY


def main(raw: Path, out: Path) -> None:
    for split in "train", "test":
        paths = sorted((raw / "figlang2020").glob(f"*_{split}ing.jsonl"))
        rows = (json.loads(line) for path in paths for line in read_lines(path))
        write_table(out / f"{split}.tsv", ((tidy(row["response"]), IRONY[row["label"] == "SARCASM"]) for row in rows))


if __name__ == "__main__":
    run(main)
