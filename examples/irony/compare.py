"""Both bundled rewriters and a peer, side by side and unnamed: compare.py CORPORA valid|test FOLDER [LARGE]

The first call writes FOLDER/sheet.txt, with 100 lines in each direction that the guard lets through. Each is rewritten
under --force. Put a row for each line in FOLDER/verdicts.txt, and call again to count them. A row holds the line's
number, a verdict for each rewrite, and their order from best to worst, as in: 17 RWS a>c=b
"""

import json
import sys
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from held_out import HeldOut
from make_large import phrases
from peer import peer_rewrites
from reading import READ, mixed

from fairseq_irony import Rewriter

Row = dict[str, Any]  # `to`, `source`, and `rewrites` by system, in the sheet's order


def rows_for(data: HeldOut, to: str, default: Rewriter, large: Rewriter) -> list[Row]:
    lines = mixed(data, to)
    if to == "literal":  # only those with some irony to undo
        sincere = {*data.written("others"), *(" ".join(text) for text, marked in data.paragraphs() if marked is None)}
        lines = [line for line in lines if line not in sincere]
    results = default.explain(lines, to, force=True)
    lines = [line for line, result in zip(lines, results, strict=True) if result.reason != "off limits"][:READ]

    outputs = {"default": default.rewrite(lines, to, force=True), "large": large.rewrite(lines, to, force=True)}
    if to == "ironic":
        outputs["peer"] = list(peer_rewrites(lines))
    rng, rows = Random(1), []
    for i, line in enumerate(lines):
        shuffled = rng.sample(list(outputs), len(outputs))
        rows.append({"to": to, "source": line, "rewrites": {name: outputs[name][i] for name in shuffled}})
    return rows


def write_sheet(rows: list[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8") as sheet:
        for number, row in enumerate(rows):
            print(f"#{number} [{len(row['rewrites'])}] to {row['to']}: {row['source']}", file=sheet)
            for letter, rewrite in zip("abc", row["rewrites"].values(), strict=False):
                print(f" {letter} {rewrite}", file=sheet)


def count(rows: list[Row], judged: list[str]) -> None:
    counts: Counter[tuple[str, str, str]] = Counter()
    for number, verdicts, order in map(str.split, judged):
        row = rows[int(number)]
        names = dict(zip("abc", row["rewrites"], strict=False))
        places = {names[letter]: place for place, tied in enumerate(order.split(">")) for letter in tied.split("=")}
        for name, verdict in zip(row["rewrites"], verdicts, strict=True):
            counts[row["to"], name, verdict] += 1
            if (lead := places[name] - places["large"]) != 0:
                counts[row["to"], name, "loses to large" if lead > 0 else "beats large"] += 1
    for key, times in sorted(counts.items()):
        print(*key, times, sep="\t")
    ironic = [(row["source"], row["rewrites"]["large"]) for row in rows if row["to"] == "ironic"]
    print("large's commonest phrases:", Counter(phrase for pair in ironic for phrase in phrases(pair)).most_common(3))


def main(corpora: str, split: str, folder_name: str, large: str = "large") -> None:
    folder = Path(folder_name)
    if (folder / "rows.json").exists():
        rows = json.loads((folder / "rows.json").read_bytes())
        return count(rows, (folder / "verdicts.txt").read_text("utf-8").splitlines())
    data, models = HeldOut(Path(corpora), split), (Rewriter.load(), Rewriter.load(large))
    rows = [row for to in ("ironic", "literal") for row in rows_for(data, to, *models)]
    folder.mkdir(parents=True, exist_ok=True)
    write_sheet(rows, folder / "sheet.txt")
    (folder / "rows.json").write_text(json.dumps(rows), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
