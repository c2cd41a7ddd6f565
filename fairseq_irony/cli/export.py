from pathlib import Path
from typing import Annotated

import typer


def export(
    checkpoint: Annotated[Path, typer.Argument(help="A checkpoint from fairseq-train.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    half: Annotated[bool, typer.Option("--half", help="Store 16-bit weights, at half the size.")] = False,
    calibrate: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Fit a classifier's probabilities to this held-out table.")
    ] = None,
) -> None:
    """Copy a checkpoint for sharing, without its optimiser state or this machine's paths."""
    from fairseq_irony.api import training
    from fairseq_irony.api.detector import Detector

    weights = Detector.load(checkpoint).calibration(calibrate) if calibrate else {}
    training.export(checkpoint, out, half, weights)
