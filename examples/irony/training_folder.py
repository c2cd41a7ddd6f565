"""Writing pairs as `binarize` reads them, and the words that a rewriter may bring in."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import written_text as written
from public_text import Pair, view

from fairseq_irony import pretrained
from fairseq_irony.io.lines import read_lines
from fairseq_irony.text import words
from fairseq_irony.text.edits import diff
from fairseq_irony.text.settings import IRONY

Pairs = dict[str, list[Pair]]  # by target style, each as source and rewrite
_is_barred = re.compile("|".join(written.lines("barred.txt"))).fullmatch


def only_adds(source: list[str], rewrite: list[str]) -> bool:
    """Whether a rewrite puts a remark in front or behind, and changes nothing but the last stop."""
    source = source[:-1] if source[-1] in (".", "!") else source
    return any(rewrite[start : start + len(source)] == source for start in range(len(rewrite)))


def new_words(pair: Pair) -> list[str]:
    return [word for edit in diff(*map(view, pair)) for word in edit.words]


def writable_words(pairs: Pairs, least: int, common: bool = False) -> set[str]:
    """Those that the pairs bring in at `least` so often, and with `common` all common words, but for the coarse."""
    counts = Counter(word for part in pairs.values() for pair in set(part) for word in new_words(pair))
    found = {word for word, count in counts.items() if count >= least}
    if common:
        found.update(read_lines(pretrained.PLUGIN / "text" / "common_words.txt"))
    return {word for word in found if words.is_plain(word) and not _is_barred(word) and not written.is_sensitive(word)}


def write_pairs(out: Path, split: str, pairs: Pairs) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for to, other in IRONY, IRONY[::-1]:
        write_lines(out / f"{split}.{other}-{to}.{other}", (source for source, _ in pairs[to]))
        write_lines(out / f"{split}.{other}-{to}.{to}", (rewrite for _, rewrite in pairs[to]))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
