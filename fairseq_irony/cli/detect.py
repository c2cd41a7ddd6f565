from typing import Annotated

import typer

from fairseq_irony.answers.verdicts import detecting
from fairseq_irony.cli import options
from fairseq_irony.cli.stream import Stream


def detect(
    file: options.File = None,
    model: Annotated[
        str | None, typer.Option(metavar="PATH|large", help="A checkpoint, or the slower, better bundled detector.")
    ] = None,
    threshold: options.Threshold = None,
    sentences: Annotated[bool, typer.Option("--sentences", help="Add each sentence's span and probability.")] = False,
    as_json: options.AsJson = False,
    column: options.Column = None,
    encoding: options.Encoding = options.ENCODING,
    out: options.Out = None,
    device: options.Device = None,
    backbone: options.Backbone = None,
) -> None:
    """Label each line ironic or literal, and give the probability that it is ironic."""
    stream = Stream(file, column, out)
    from fairseq_irony.api.detector import Detector

    detector = Detector.load(model, device, backbone)
    job = detecting(detector, threshold, sentences)
    stream.write(job.answer, job.columns, as_json)
