"""Labelled text for a classifier: finding a split's table, and batching it."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data import FairseqDataset
from numpy.typing import NDArray
from torch.nn.utils.rnn import pad_sequence

from fairseq_irony.corpus.held_out import assign_splits
from fairseq_irony.errors import InputError
from fairseq_irony.io.labelled import Example, read_class
from fairseq_irony.io.tables import SUFFIXES

Windows = list[list[int]]  # the tokens of one text, in parts that the model can take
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


def batch_windows(windows: Windows) -> dict[str, torch.Tensor]:
    """A classifier's `net_input`. It goes by the lengths, so the padding symbol does not matter."""
    return {
        "src_tokens": pad_sequence([torch.tensor(window) for window in windows], batch_first=True),
        "src_lengths": torch.tensor([len(window) for window in windows]),
    }


class LabelledDataset(FairseqDataset):
    def __init__(self, texts: Sequence[Windows], targets: Sequence[float]) -> None:
        self.texts, self.targets = texts, torch.tensor(targets)
        self.sizes = np.array([len(windows[0]) for windows in texts])

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: int) -> int:
        return int(index)

    def collater(self, indices: list[int]) -> dict[str, Any]:
        if not indices:
            return {}
        return {
            "net_input": batch_windows([window for i in indices for window in self.texts[i]]),
            "window_counts": torch.tensor([len(self.texts[i]) for i in indices]),
            "target": self.targets[indices],
        }

    def num_tokens(self, index: int) -> int:
        return int(self.sizes[index])

    def ordered_indices(self) -> NDArray[np.int64]:
        """By length, to spare padding. fairseq seeds NumPy here, and ties must not stay sorted by label."""
        drawn = np.random.permutation(len(self))
        return drawn[np.argsort(self.sizes[drawn], kind="stable")]
