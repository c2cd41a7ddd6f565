"""What is scored: source lines, the style asked of each, any references, and each system's outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fairseq_irony.errors import InputError

BASELINES = COPY, APPEND, SWAP = "(copy)", "(append)", "(word swap)"


@dataclass(frozen=True)
class Cases:
    sources: list[str]
    styles: list[str]  # for each line, the one asked for
    references: list[list[str]]  # for each file; a blank stands for no reference

    @cached_property
    def line_references(self) -> list[list[str]]:
        """For each line, the references that it has."""
        rows = zip(self.sources, *self.references, strict=True)
        return [[text for text in references if text.strip()] for _, *references in rows]


def aligned(files: Sequence[tuple[Path, list[str]]]) -> list[list[str]]:
    """The files' lines, without the rows that are blank in all. The first file is the source."""
    (source, first), *_ = files
    for path, lines in files:
        if any(line.strip() for line in [*lines[len(first) :], *first[len(lines) :]]):
            raise InputError(f"{path} has {len(lines):,} lines, but {source} has {len(first):,}")
    rows = [row for row in zip(*(lines for _, lines in files), strict=False) if any(map(str.strip, row))]
    if not any(row[0].strip() for row in rows):
        raise InputError(f"{source}: no lines to score")
    return [list(column) for column in zip(*rows, strict=True)]


def system_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name, or as much more of the paths as tells them apart."""
    if len(set(paths)) < len(paths):
        raise InputError(f"{next(path for path in paths if paths.count(path) > 1)}: given twice as --output")
    endings = ([Path(*path.parts[-depth:]).as_posix() for path in paths] for depth in range(1, 100))
    return next(names for names in endings if len({*names, *BASELINES}) == len(paths) + len(BASELINES))
