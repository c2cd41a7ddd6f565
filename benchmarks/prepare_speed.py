"""`prepare` beside the plain chain, each on one core, start-up included: prepare_speed.py FILE

FILE holds a raw tweet on each line. Linux only, since it pins itself to a core.
"""

import csv
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from plain_chain import plain_chain

from fairseq_irony.corpus.paper_form import ABBREVIATIONS, read_abbreviations
from fairseq_irony.corpus.steps import Steps
from fairseq_irony.io.lines import read_lines


def cpu_seconds() -> float:
    """Of this process and its children. On one core that is the wall time, less what other programs took."""
    return sum(os.times()[:4])


def ours(path: Path, count: int) -> list[str | None]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--out", f"{folder}/out", "--rejected", f"{folder}/rejected", "--workers", "1"]
        beyond_the_paper = ["--skip", "duplicates,hashtag-labels"]
        subprocess.run(["fairseq-irony", "prepare", path, *options, *beyond_the_paper], check=True, capture_output=True)
        with open(f"{folder}/rejected", encoding="utf-8", newline="") as file:
            steps = {int(row["where"].split()[-1]): row["step"] for row in csv.DictReader(file, delimiter="\t")}
    return [steps.get(number) for number in range(1, count + 1)]


def plain(tweets: list[str]) -> list[str | None]:
    from fairseq_irony import Detector

    return plain_chain(tweets, Steps(abbreviations=read_abbreviations(ABBREVIATIONS)), Detector.load().probability)


def main(path: Path) -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    os.environ["OMP_NUM_THREADS"] = "1"
    tweets = list(read_lines(path))
    start = cpu_seconds()
    fast = ours(path, len(tweets))
    middle = cpu_seconds()
    slow = plain(tweets)
    seconds = {"prepare": middle - start, "plain chain": cpu_seconds() - middle}

    for name, spent in seconds.items():
        print(f"{name:12}{spent:8.1f} s {len(tweets) / spent:8.0f} tweets/s")
    print(f"ratio       {seconds['plain chain'] / seconds['prepare']:8.1f}")
    verdicts = [(a, b) for tweet, a, b in zip(tweets, fast, slow, strict=True) if tweet.strip() and not (a and b)]
    differences = Counter(
        f"only prepare drops, by {a}" if a else f"only the chain drops, by {b}" for a, b in verdicts if a or b
    )
    print(f"of {len(verdicts):,} lines that either keeps, {differences.total() / len(verdicts):.1%} only one keeps:")
    for name, count in differences.most_common():
        print(f"{count:8,} {name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
