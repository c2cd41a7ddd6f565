from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony.cli import options
from fairseq_irony.cli.stream import Answer, Stream
from fairseq_irony.io.rows import Unquoted


def detect(
    file: options.File = None,
    model: Annotated[
        str | None, typer.Option(metavar="PATH|small", help="A checkpoint, or the bundled one that needs no download.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="P", help="The probability from which a line is ironic; usually 0.5.")
    ] = None,
    as_json: options.AsJson = False,
    column: options.Column = None,
    encoding: options.Encoding = options.ENCODING,
    out: options.Out = None,
    device: options.Device = None,
    backbone: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The pretrained encoder's folder, in place of a download.")
    ] = None,
) -> None:
    """Label each line ironic or literal, and give the probability that it is ironic."""
    stream = Stream(file, column, out)
    from fairseq_irony.api.detector import Detector

    detector = Detector.load(model, device, backbone and backbone.absolute())
    columns = ["prediction", "probability"] if detector.labels else ["score"]

    def answer(texts: list[str]) -> list[Answer]:
        answers = []
        for text, (label, score, probabilities) in zip(texts, detector.detect(texts, threshold), strict=True):
            cells = [label, Unquoted(f"{score:.4f}")][-len(columns) :] if text.strip() else []
            values = [label, round(score, 6)][-len(columns) :] if cells else [None] * len(columns)
            record = {"text": text, **dict(zip(columns, values, strict=True))}
            if detector.labels:
                record["probabilities"] = {name: round(p, 6) for name, p in probabilities.items()}
            answers.append(Answer(cells, record))
        return answers

    stream.write(answer, columns, as_json)
