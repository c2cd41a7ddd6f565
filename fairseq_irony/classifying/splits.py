"""Finding the labelled rows of a split: its own table, or a held-out part of the training table."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from fairseq_irony.corpus.held_out import assign_splits
from fairseq_irony.errors import InputError
from fairseq_irony.io.labelled import Example, read_class
from fairseq_irony.io.tables import SUFFIXES

_ONE_IN, _MOST = 10, 2000  # the rows to hold out, if there is no validation split


def read_split(
    data: Path, split: str, read: Callable[[Path], list[Example]], labels: Sequence[str] = ()
) -> list[Example]:
    """The rows of DATA/SPLIT.csv or the like, or else the lines of each DATA/SPLIT.LABEL.

    With no validation split, some training rows are held out.
    """
    if not data.exists():
        raise InputError(f"{data}: no such file or folder")
    files = {name: _find_files(data, name, labels) for name in {"train", "valid", split}}
    source = "train" if split == "valid" and not files["valid"] else split
    if not (paths := files[source]):
        wanted = f"{source}.csv, {source}.tsv or {source}.jsonl"
        raise InputError(f"{data}: no table {wanted}, and no file {source}.LABEL for each of --labels")
    examples = read(paths[0]) if len(paths) == 1 else [e for p in paths for e in read_class(p, p.suffix[1:])]
    if source != "train" or files["valid"]:
        return examples
    assigned = _splits_of(tuple(example.text for example in examples))
    part = [example for example, its in zip(examples, assigned, strict=True) if its == split]
    if not part:
        raise InputError(f"{paths[0]}: too few different texts to hold some out; add rows, or a validation table")
    return part


@lru_cache(maxsize=1)  # a run asks for its splits four times
def _splits_of(texts: tuple[str, ...]) -> list[str]:
    [assigned] = assign_splits([([text] for text in texts)], _ONE_IN, _MOST)
    return assigned


def _find_files(data: Path, split: str, labels: Sequence[str]) -> list[Path]:
    """One table, a file for each label, or nothing."""
    if data.is_file():
        return [data] if split == "train" else []
    found = sorted(path for path in data.iterdir() if path.stem == split and path.suffix.lower() in SUFFIXES)
    if len(found) > 1:
        raise InputError(f"{data}: both {found[0].name} and {found[1].name} could be the {split} split")
    by_label = [data / f"{split}.{label}" for label in labels]
    return found or (by_label if any(path.exists() for path in by_label) else [])
