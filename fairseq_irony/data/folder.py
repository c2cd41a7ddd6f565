"""Reading a binarised folder, whether `binarize` or stock `fairseq-preprocess` wrote it."""

import json
import logging
import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from fairseq.data import Dictionary
from fairseq.data.indexed_dataset import MMapIndexedDataset
from numpy.typing import NDArray

from fairseq_irony.data import vocabulary
from fairseq_irony.errors import InputError
from fairseq_irony.text.settings import IRONY, parse_styles

FORMAT = 1
MANIFEST = "dual_style.json"
SENTENCEPIECE = "sentencepiece.model"

logger = logging.getLogger(__name__)


class Lines:
    """The texts in one or more memory-mapped files."""

    def __init__(self, files: list[MMapIndexedDataset], spelling: vocabulary.Vocabulary) -> None:
        self.files, self.spelling = files, spelling
        self.sizes: NDArray[np.int32] = np.concatenate([np.zeros(0, np.int32), *(file.sizes for file in files)])

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> str:
        for file in self.files:
            if index < len(file):
                return self.spelling.decode_text(file[index].tolist())
            index -= len(file)
        raise IndexError(index)

    def spread(self, count: int) -> list[str]:
        """At most `count` lines, evenly spaced."""
        return [self[int(i)] for i in np.linspace(0, len(self) - 1, min(count, len(self)))]


class Split(NamedTuple):
    lines: list[Lines]  # for each style: the unpaired text, or its side of the pairs if there is none
    pairs: list[Lines]  # for each style, aligned; empty if there are no pairs
    forward: int  # how many pairs come from the files named A-B; those of B-A follow


class DataFolder:
    def __init__(self, folder: Path, styles: str | None = None, sentencepiece_model: str | None = None) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.styles = parse_styles(styles) if styles else self._find_styles()
        path = Path(sentencepiece_model) if sentencepiece_model else self._find_sentencepiece()
        try:
            self.vocabulary = vocabulary.filled(self._read_pieces(), path.read_bytes())
        except RuntimeError:
            raise InputError(f"{path}: not a sentencepiece model") from None

    def split(self, name: str) -> Split:
        a, b = self.styles
        unpaired = [self._open(f"{name}.{style}", f"{name}.{style}-None.{style}") for style in self.styles]
        paired: list[list[MMapIndexedDataset]] = [[], []]
        forward = 0
        for prefix in (f"{name}.{a}-{b}", f"{name}.{b}-{a}"):
            forward = sum(map(len, paired[0]))  # as it stands before the second
            sides = [self._open(f"{prefix}.{style}") for style in self.styles]
            aligned = bool(self.manifest) or _look_paired(*(Lines(side, self.vocabulary) for side in sides))
            if all(sides) and not aligned:
                logger.warning(f"the lines of {prefix}.* do not match one another, so they are read as unpaired text")
            for files, side in zip(paired if aligned and all(sides) else unpaired, sides, strict=True):
                files += side
        return Split(
            [Lines(alone or side, self.vocabulary) for alone, side in zip(unpaired, paired, strict=True)],
            [Lines(side, self.vocabulary) for side in paired],
            forward,
        )

    def require(self, lines: Lines, split: str, style: int) -> Lines:
        if not len(lines):
            raise InputError(f"{self.folder}: the {split} split has no {self.styles[style]} text")
        return lines

    def _open(self, *names: str) -> list[MMapIndexedDataset]:
        files = []
        for path in (f"{self.folder / name}" for name in names):
            if MMapIndexedDataset.exists(path) and Path(f"{path}.bin").stat().st_size:
                try:
                    index = MMapIndexedDataset.Index(f"{path}.idx")
                except (AssertionError, ValueError, struct.error):
                    raise InputError(f"{path}.idx: damaged, or not written with --dataset-impl mmap") from None
                if index.sizes.sum() * index.dtype().itemsize != Path(f"{path}.bin").stat().st_size:
                    raise InputError(f"{path}.bin: damaged or incomplete")
                files.append(MMapIndexedDataset(path))
        return files

    def _find_styles(self) -> tuple[str, str]:
        if self.manifest:
            return parse_styles(",".join(self.manifest["styles"]))
        names = sorted(path.name[len("dict.") : -len(".txt")] for path in self.folder.glob("dict.*.txt"))
        if not names:
            raise InputError(f"{self.folder}: no dict.STYLE.txt; make the folder with `fairseq-irony binarize`")
        if len(names) != 2:
            raise InputError(f"{self.folder}: has dictionaries for {', '.join(names)}; name two with --styles A,B")
        if set(names) == set(IRONY):
            return IRONY
        a, b = names
        return (b, a) if any(self.folder.glob(f"*.{b}-{a}.{b}.idx")) else (a, b)

    def _find_sentencepiece(self) -> Path:
        found = list(self.folder.glob(SENTENCEPIECE)) or list(self.folder.glob("*.model"))
        if len(found) != 1:
            raise InputError(
                f"{self.folder}: put the sentencepiece model that cut this text there as {SENTENCEPIECE}, "
                "or name it with --sentencepiece-model"
            )
        return found[0]

    def _read_pieces(self) -> list[str]:
        symbols = []
        for path in (self.folder / f"dict.{style}.txt" for style in self.styles):
            if not path.is_file():
                raise InputError(f"{path}: no such dictionary; check --styles")
            try:
                dictionary = Dictionary.load(str(path))
            except Exception as error:  # fairseq raises plain Exception here
                raise InputError(f"{path}: {error}") from None
            symbols.append(dictionary.symbols[dictionary.nspecial :])
        if symbols[0] != symbols[1]:
            raise InputError(
                f"{self.folder}: the two styles have separate dictionaries, but share one embedding table; "
                "run fairseq-preprocess again with --joined-dictionary, or with the same --srcdict for both"
            )
        if not any(symbol.startswith("▁") for symbol in symbols[0]):
            raise InputError(
                f"{path}: no sentencepiece pieces; encode the text with spm_encode before fairseq-preprocess"
            )
        return list(symbols[0])


def read_manifest(folder: Path) -> dict[str, Any]:
    """What `binarize` recorded. Empty for a folder from fairseq-preprocess."""
    path = folder / MANIFEST
    if not path.exists():
        return {}
    try:
        manifest = dict(json.loads(path.read_bytes()))
        newer = manifest["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: damaged; run `fairseq-irony binarize` again") from None
    if newer:
        raise InputError(f"{path}: data format {manifest['format']} needs a newer fairseq-irony")
    return manifest


def _look_paired(left: Lines, right: Lines) -> bool:
    """Whether lines resemble their partners more than other lines.

    `fairseq-preprocess -s A -t B` gives unpaired corpora the file names of pairs.
    """
    if len(left) != len(right):
        return False
    ours, theirs = (
        [{line[i : i + 3] for i in range(len(line))} for line in map(str.casefold, side.spread(500))]
        for side in (left, right)
    )
    strangers = np.roll(np.arange(len(theirs)), len(theirs) // 2)
    margins = [len(a & b) - len(a & theirs[k]) for a, b, k in zip(ours, theirs, strangers, strict=True)]
    return sum(margin > 0 for margin in margins) >= 2 * sum(margin < 0 for margin in margins)
