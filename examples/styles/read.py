"""Draw 100 rewrites to read, and count the verdicts on them: read.py SOURCE OUTPUT [SOURCE OUTPUT]...

Each pair of files gets an equal share. The draw depends on the sources alone, so every system is read on the same
lines. A rewrite with no verdict is printed behind its hash. Add the hash, a tab and a verdict to verdicts.tsv.
"""

import sys
from collections import Counter
from hashlib import sha256
from pathlib import Path

from fairseq_irony.errors import InputError
from fairseq_irony.io.lines import read_lines

VERDICTS = Path(__file__).with_name("verdicts.tsv")
RIGHT, WRONG, BROKEN = "R", "W", "B"
READ = 100


def line_hash(*texts: str) -> str:
    """The corpora are not ours to ship, so a verdict names its line by this."""
    return sha256("\t".join(" ".join(text.split()) for text in texts).encode()).hexdigest()[:16]


def drawn(source: Path, output: Path, count: int) -> list[tuple[str, str]]:
    sources, rewrites = list(read_lines(source)), list(read_lines(output))
    if len(sources) != len(rewrites):
        raise InputError(f"{output} has {len(rewrites)} lines, but {source} has {len(sources)}")
    distinct = dict(zip(sources, rewrites, strict=True))
    return sorted(distinct.items(), key=lambda pair: line_hash(pair[0]))[:count]


def read_verdicts(path: Path) -> dict[str, str]:
    verdicts = {}
    for number, line in enumerate(read_lines(path), 1):
        if line.strip() and not line.startswith("#"):
            key, _, verdict = line.strip().partition("\t")
            if verdict not in (RIGHT, WRONG, BROKEN):
                raise InputError(f"{path}, line {number}: a hash, a tab, and one of {RIGHT}, {WRONG} and {BROKEN}")
            verdicts[key] = verdict
    return verdicts


def main(paths: list[Path], verdicts_path: Path = VERDICTS) -> None:
    if not paths or len(paths) % 2:
        raise InputError("usage: read.py SOURCE OUTPUT [SOURCE OUTPUT]...")
    files = list(zip(paths[::2], paths[1::2], strict=True))
    pairs = [pair for source, output in files for pair in drawn(source, output, READ // len(files))]
    verdicts = read_verdicts(verdicts_path)
    for pair in pairs:
        if line_hash(*pair) not in verdicts:
            print(line_hash(*pair), *pair, sep="\t")
    counts = Counter(verdicts.get(line_hash(*pair)) for pair in pairs)
    grammatical = counts[RIGHT] + counts[WRONG]
    print(f"Of {len(pairs)}: {grammatical} grammatical, {counts[RIGHT]} right, {counts[None]} unread.", file=sys.stderr)


if __name__ == "__main__":
    try:
        main(list(map(Path, sys.argv[1:])))
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
