"""What `evaluate` and `sheet` share: a source, and the outputs of several systems."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from fairseq_irony.errors import InputError
from fairseq_irony.evaluation.cases import system_names
from fairseq_irony.io.tables import read_texts

Source = Annotated[Path, typer.Option(metavar="FILE", help="The lines that were rewritten.")]
Outputs = Annotated[
    list[Path], typer.Option("--output", metavar="FILE...", help="Each system's rewrites, as FILE or NAME=FILE.")
]
SourceColumn = Annotated[str | None, typer.Option("--column", help="The source's column, in a table; by default text.")]
OutputColumn = Annotated[str | None, typer.Option(help="The outputs' column, in tables; by default rewrite.")]


class ManyFiles(TyperCommand):
    """Takes `--output a b` for `--output a --output b`, so that a shell pattern can name the files."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for word in args:
            follows = len(spelled) > 1 and spelled[-2] in ("--output", "--reference") and not word.startswith("-")
            spelled += [spelled[-2], word] if follows else [word]
        return super().parse_args(ctx, spelled)


def read_systems(
    source: Path, outputs: Sequence[Path], column: str | None, output_column: str | None
) -> tuple[list[str], list[tuple[Path, list[str]]]]:
    """The systems' names; and the source, then each output, as its path and lines."""
    split = [("", "", str(path)) if path.exists() else str(path).rpartition("=") for path in outputs]
    paths = [Path(path) for *_, path in split]
    unnamed = iter(system_names([path for path, (name, *_) in zip(paths, split, strict=True) if not name]))
    names = [name or next(unnamed) for name, *_ in split]
    if len(set(names)) < len(names):
        raise InputError(f"two systems are named {next(name for name in names if names.count(name) > 1)!r}")
    files = [(path, read_texts(path, output_column, "rewrite", "--output-column")) for path in paths]
    return names, [(source, read_texts(source, column, "text", "--column")), *files]
