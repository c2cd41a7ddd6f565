from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony.cli import options
from fairseq_irony.errors import InputError


def export(
    checkpoint: Annotated[Path, typer.Argument(help="A checkpoint from fairseq-train.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    half: Annotated[bool, typer.Option("--half", help="Store 16-bit weights, at half the size.")] = False,
    int8: Annotated[bool, typer.Option("--int8", help="Store 8-bit matrices, at a quarter of the size.")] = False,
    calibrate: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Fit a classifier's probabilities to this held-out table.")
    ] = None,
    fit_threshold: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Store the threshold that best splits this held-out table.")
    ] = None,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Copy a checkpoint for sharing, without its optimiser state or this machine's paths."""
    if calibrate and fit_threshold:
        raise InputError("give --calibrate or --fit-threshold; for both, export twice in that order")
    from fairseq_irony.api.detector import Detector
    from fairseq_irony.checkpoints import files

    weights = Detector.load(checkpoint).calibration(calibrate) if calibrate else {}
    stored = {"threshold": Detector.load(checkpoint).best_threshold(fit_threshold)} if fit_threshold else {}
    files.export(checkpoint, out, 8 if int8 else 16 if half else 32, weights, stored)
