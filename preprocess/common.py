"""What the scripts here share. Each is run as `SCRIPT RAW OUT`, where RAW is what `fairseq-irony fetch` wrote."""

import csv
import html
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from fairseq_irony.corpus.cleaning import LABEL_HASHTAG
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text.settings import IRONY


def run(main: Callable[[Path, Path], None]) -> None:
    if len(sys.argv) != 3:
        sys.exit(f"usage: {sys.argv[0]} RAW OUT")
    raw, out = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    main(raw, out)


def tidy(text: str) -> str:
    """One line, without HTML entities or the hashtags that give its label away."""
    return " ".join(LABEL_HASHTAG.sub(" ", html.unescape(text)).split())


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_column(path: Path, index: int) -> Iterator[str]:
    """A column of a tab-separated file that has no quoting."""
    return (cells[index] for line in read_lines(path) if len(cells := line.split("\t")) > index)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in map(tidy, lines) if line), encoding="utf-8")


def write_pairs(
    out: Path, split: str, pairs: Iterable[Sequence[str]], name: str | None = None, styles: Sequence[str] = IRONY
) -> None:
    """Each pair is a line in the first of the styles, and its form in the second."""
    whole = [pair for pair in pairs if all(map(tidy, pair))]
    for side, style in enumerate(styles):
        write_lines(out / f"{split}.{name or '-'.join(styles)}.{style}", (pair[side] for pair in whole))


def write_table(path: Path, rows: Iterable[tuple[str, str]]) -> None:
    """Each row is a text and its label. One with no text left is dropped."""
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        table = [("text", "label"), *(row for row in rows if row[0].strip())]
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(table)
