"""MultiPICo (Casola et al. 2024): its English replies, without their posts, labelled by the majority of their votes."""

import json
from pathlib import Path
from statistics import fmean

from common import run, tidy, write_table

from fairseq_irony.text.settings import IRONY


def main(raw: Path, out: Path) -> None:
    for split, name in ("train", "dev"), ("test", "test"):
        items = json.loads((raw / "multipico" / f"MP_{name}.json").read_bytes()).values()
        english = (item for item in items if item["lang"] == "en")
        voted = ((item["text"]["reply"], fmean(map(float, item["annotations"].values()))) for item in english)
        write_table(out / f"{split}.tsv", ((tidy(text), IRONY[share > 0.5]) for text, share in voted))


if __name__ == "__main__":
    run(main)
