import sys
from itertools import pairwise

from commands import run


def test_the_demo_prints_rewrites():
    lines = run(sys.executable, "examples/demo.py").stdout.splitlines()
    pairs = [(source[4:], line[4:]) for source, line in pairwise(lines) if line.startswith(" -> ")]
    assert len(pairs) >= 6
    assert all(source != rewrite for source, rewrite in pairs)


def test_the_quickstart_learns_both_directions(tmp_path):
    rows = [
        line.split("\t") for line in run("examples/quickstart/run.sh", tmp_path).stdout.splitlines() if "\t" in line
    ]
    polite = [[text.startswith(("Please", "Could you kindly")) for text in row] for row in rows]
    assert polite == [[False, True]] * 5 + [[True, False]] * 5
    assert all(source.split()[-3:] == rewrite.split()[-3:] for source, rewrite in rows)
