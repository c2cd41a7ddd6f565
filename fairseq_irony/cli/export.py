from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from fairseq_irony import compat, pretrained
from fairseq_irony.cli import options
from fairseq_irony.errors import InputError


def _setting(metavar: str | None, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="A rewriter's settings, to store new values")


def export(
    checkpoints: Annotated[list[Path], typer.Argument(help="A checkpoint from fairseq-train, or several to average.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write; with --onnx, the folder.")],
    half: Annotated[bool, typer.Option("--half", help="Store 16-bit weights, at half the size.")] = False,
    int8: Annotated[bool, typer.Option("--int8", help="Store 8-bit matrices, at a quarter of the size.")] = False,
    onnx: Annotated[bool, typer.Option("--onnx", help="Write a classifier for onnxruntime and tokenizers.")] = False,
    calibrate: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Fit a classifier's probabilities to this held-out table.")
    ] = None,
    fit_threshold: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Store the threshold that best splits this held-out table.")
    ] = None,
    keep_thresholds: Annotated[str | None, _setting("P,Q", "By target style, the P(no edit) to keep a line.")] = None,
    search_margin: Annotated[float | None, _setting("NATS", "How far behind the best the search looks.")] = None,
    writable_words: Annotated[str | None, _setting("FILE", "The only words to bring in; '' allows any.")] = None,
    max_words: Annotated[int | None, _setting("N", "Words and marks in a window.")] = None,
    refereed: Annotated[bool | None, _setting(None, "Whether the referee chooses and vets the rewrites.")] = None,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Copy a checkpoint for sharing, without its optimiser state or this machine's paths."""
    if calibrate and fit_threshold:
        raise InputError("give --calibrate or --fit-threshold; for both, export twice in that order")
    if onnx and half:
        raise InputError("--onnx writes float32, or with --int8 8-bit matrices: leave out --half")
    compat.register()  # which imports fairseq quietly
    from fairseq_irony.checkpoints import averaging, files
    from fairseq_irony.classifying.calibration import best_threshold, calibrated_weights
    from fairseq_irony.engines.opened import Opened

    settings = {
        "keep_thresholds": keep_thresholds,
        "search_margin": search_margin,
        "writable_words": writable_words,
        "max_words": max_words,
        "refereed": refereed,
    }
    with TemporaryDirectory() as folder:
        checkpoint = pretrained.classifier_path(str(checkpoints[0])) if onnx else checkpoints[0]
        if len(checkpoints) > 1:  # first, so that what is fitted below fits the average
            for path in checkpoints:
                files.check_not_over(path, out)
            checkpoint = Path(folder, "average.pt")
            files.save(averaging.average(checkpoints), checkpoint)
        weights = calibrated_weights(Opened(checkpoint, "text_classification", None), calibrate) if calibrate else {}
        stored: dict[str, Any] = {}
        if fit_threshold:
            stored["threshold"] = best_threshold(Opened(checkpoint, "text_classification", None), fit_threshold)
        if given := {name: value for name, value in settings.items() if value is not None}:
            stored["settings"] = _changed_settings(checkpoint, given)
        if not onnx:
            return files.export(checkpoint, out, 8 if int8 else 16 if half else 32, weights, stored)
        if weights or stored:
            files.export(checkpoint, Path(folder, "fitted.pt"), 32, weights, stored)
            checkpoint = Path(folder, "fitted.pt")
        from fairseq_irony.tracing.standalone import export_standalone

        opened = Opened(checkpoint, "text_classification", "cpu", full_precision=True)
        export_standalone(*opened.in_torch, out, int8)


def _changed_settings(checkpoint: Path, given: dict[str, Any]) -> Any:
    """Loading the model with them checks them, as it does for fairseq's commands."""
    from fairseq_irony.engines import loading

    task, _ = loading.load(checkpoint, "dual_style", "cpu", **given)
    return task.state_dict()["settings"]
