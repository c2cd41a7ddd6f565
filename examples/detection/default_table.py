"""Join the default detector's lessons and the answers of `large` into its table: default_table.py FOLDER"""

import csv
import json
import sys
from itertools import chain
from pathlib import Path


def main(folder: Path) -> None:
    with (folder / "train.tsv").open("w", encoding="utf-8", newline="") as file:
        file.write((folder / "lessons.tsv").read_text("utf-8"))
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        lines = chain.from_iterable(path.open(encoding="utf-8") for path in sorted(folder.glob("answers*.jsonl")))
        for row in map(json.loads, lines):
            sentences = json.dumps(row["sentences"]) if len(row["sentences"]) > 1 else ""
            table.writerow([row["text"], f"{row['probability']:.3f}", sentences])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
