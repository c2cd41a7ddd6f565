"""Raw tweets to the two style corpora (Zhu et al., section 3).

The first pass screens each line and spools those that pass. The second knows which words are rare,
labels the rest, and writes the splits. Only word counts and a hash of each line stay in memory.
"""

import json
import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TextIO

from tqdm import tqdm

from fairseq_irony.atomic import holds_files, replacing_files
from fairseq_irony.corpus.held_out import assign_splits
from fairseq_irony.corpus.ledger import Ledger
from fairseq_irony.corpus.screening import Line, screen
from fairseq_irony.corpus.steps import Steps
from fairseq_irony.errors import InputError
from fairseq_irony.io.dumps import Tweet
from fairseq_irony.text.settings import IRONY

SUMMARY = "prepare.json"
FILES = [SUMMARY, *(f"{split}.{style}" for split in ("train", "valid", "test") for style in IRONY)]
_BLOCK = 4096  # lines
_ONE_IN, _MOST = 20, 1000  # the lines of each style to hold out for validation, and again for testing

Classifier = Callable[[list[str]], list[float]]  # P(ironic) of each text


def check_out(out: Path, overwrite: bool, inputs: Iterable[Path]) -> None:
    if holds_files(out) and not overwrite:
        raise InputError(f"{out}: not empty; choose another --out, or give --overwrite to replace its corpus")
    replaced = [out / name for name in FILES if (out / name).exists()]
    for path in inputs:
        if any(map(path.samefile, replaced)):
            raise InputError(f"{path}: --overwrite would replace this input; choose another --out")
    own = _own_files(out)
    if foreign := [path for path in replaced if path.name not in own]:
        raise InputError(f"{foreign[0]}: not written by `prepare`; move it, or choose another --out")


def _own_files(out: Path) -> list[str]:
    """Those that an earlier run wrote there."""
    try:
        return [SUMMARY, *json.loads((out / SUMMARY).read_bytes())["kept"]]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []


def prepare(
    tweets: Iterable[Tweet],
    out: Path,
    steps: Steps,
    classify: Classifier,
    ledger: Ledger,
    excluded: Iterable[Tweet],
    workers: int,
) -> dict[str, Any]:
    """Write the corpus into `out`, and return the summary. On any error, `out` stays as it was."""
    with replacing_files(out, FILES) as scratch, tempfile.TemporaryFile(dir=scratch) as spool:
        barred = {key for line in screen(excluded, steps, workers, keys_only=True) for key in line.keys}
        lines = screen(tqdm(tweets, "screening", unit=" lines", disable=None, leave=False), steps, workers)
        count, common = _spool(_distinct(lines, barred, steps, ledger), spool, steps.rare_below)
        blocks = _labelled(_unspool(spool, count), common, steps, classify, ledger)
        _write_splits(blocks, scratch, steps, ledger)
        if not ledger.kept:
            raise InputError(f"no line is left: {ledger.why_none_is_left()}")
        summary = ledger.summary()
        (scratch / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n", "utf-8")
    return summary


def _distinct(lines: Iterable[Line], barred: set[int], steps: Steps, ledger: Ledger) -> Iterator[Line]:
    seen: set[int] = set()
    for line in lines:
        step = line.dropped_by
        if steps.runs("excluded") and not barred.isdisjoint(line.keys):
            step = "excluded"
        elif steps.runs("duplicates") and not seen.isdisjoint(line.keys):
            step = "duplicates"
        if step:
            ledger.drop(step, line.where, line.text)
        else:
            seen |= line.keys
            yield line


def _words(line: Line) -> list[str]:
    return [token for token in line.normalised.split(" ") if token[:1].isalpha()]


def _spool(lines: Iterator[Line], spool: IO[bytes], rare_below: int) -> tuple[int, set[str]]:
    """The number of lines, and the words that are not rare."""
    counts: Counter[str] = Counter()
    total = 0
    while block := list(islice(lines, _BLOCK)):
        counts.update(chain.from_iterable(map(_words, block)))
        pickle.dump(block, spool)
        total += len(block)
    return total, {word for word, count in counts.items() if count >= rare_below}


def _unspool(spool: IO[bytes], count: int) -> Iterator[list[Line]]:
    spool.seek(0)
    with tqdm(desc="labelling", total=count, unit=" lines", disable=None, leave=False) as progress:
        for _ in range(0, count, _BLOCK):
            yield (block := pickle.load(spool))
            progress.update(len(block))


def _labelled(
    blocks: Iterable[list[Line]], common: set[str], steps: Steps, classify: Classifier, ledger: Ledger
) -> Iterator[Line]:
    for block in blocks:
        lines = []
        for line in block:
            if steps.runs("rare") and sum(word not in common for word in _words(line)) > steps.max_rare:
                ledger.drop("rare", line.where, line.text)
            else:
                lines.append(line)
        unlabelled = [line.text for line in lines if line.ironic is None]
        ledger.labelled.update({"classifier": len(unlabelled), "file or hashtag": len(lines) - len(unlabelled)})
        probabilities = iter(classify(unlabelled) if unlabelled else ())
        for line in lines:
            ironic = next(probabilities) >= steps.threshold if line.ironic is None else line.ironic
            if not ironic and line.unfit_if_literal:
                ledger.drop(line.unfit_if_literal, line.where, line.text)
            else:
                yield line._replace(ironic=ironic)


def _write_splits(lines: Iterable[Line], folder: Path, steps: Steps, ledger: Ledger) -> None:
    """What to hold out is known only once every line is, so each style's lines wait in a file."""
    with ExitStack() as stack:
        spools = [
            stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n", dir=folder)) for _ in IRONY
        ]
        for line in lines:
            print(line.normalised if steps.normalised else line.text, file=spools[bool(line.ironic)])
        parts = (([text] for text in _rewound(spool)) for spool in spools)
        assigned = assign_splits(parts, _ONE_IN, _MOST, ("valid", "test"))

        files: dict[str, TextIO] = {}
        for style, spool, splits in zip(IRONY, spools, assigned, strict=True):
            for text, split in zip(_rewound(spool), splits, strict=True):
                if (name := f"{split}.{style}") not in files:
                    files[name] = stack.enter_context((folder / name).open("w", encoding="utf-8", newline="\n"))
                files[name].write(text)
                ledger.kept[name] += 1


def _rewound(file: IO[str]) -> IO[str]:
    file.seek(0)
    return file
