from typing import Annotated

import typer

from fairseq_irony.answers.rewrites import not_prose, rewriting
from fairseq_irony.cli import options
from fairseq_irony.cli.stream import Stream


def rewrite(
    file: options.File = None,
    to: Annotated[
        str | None, typer.Option(metavar="STYLE", help="The style to write; by default the model's second, ironic.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Change even a line that seems to be in that style, or has no good rewrite.")
    ] = False,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="P", help="How sure to be that a sentence is not in that style; higher changes fewer."),
    ] = None,
    detector: Annotated[
        str | None,
        typer.Option(metavar="PATH|default|large", help="A classifier that must agree to each change."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="PATH|large", help="A checkpoint, or the slower, wittier bundled rewriter.")
    ] = None,
    nbest: Annotated[int, typer.Option(min=1, help="Up to this many rewrites of a line, separated by tabs.")] = 1,
    as_json: options.AsJson = False,
    column: options.Column = None,
    encoding: options.Encoding = options.ENCODING,
    out: options.Out = None,
    device: options.Device = None,
    backbone: options.Backbone = None,
) -> None:
    """Rewrite each line into the other style."""
    stream = Stream(file, column, out, not_prose, nbest)
    from fairseq_irony.api.detector import Detector
    from fairseq_irony.api.rewriter import Rewriter

    rewriter = Rewriter.load(model, device, backbone)
    chooser = Detector.load(detector, device) if detector else None
    job = rewriting(rewriter, to, force, nbest, chooser, threshold)
    stream.write(job.answer, job.columns, as_json)
