from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony.cli import options
from fairseq_irony.cli.stream import Answer, Stream


def rewrite(
    file: options.File = None,
    to: Annotated[
        str | None, typer.Option(metavar="STYLE", help="The style to write; by default the model's second, ironic.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Change even a line that seems to be in that style.")] = False,
    detector: Annotated[
        str | None, typer.Option(metavar="PATH|default|small", help="A classifier that chooses the lines to change.")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A checkpoint, in place of the bundled one.")] = None,
    nbest: Annotated[int, typer.Option(min=1, help="Up to this many rewrites of a line, separated by tabs.")] = 1,
    as_json: options.AsJson = False,
    column: options.Column = None,
    encoding: options.Encoding = options.ENCODING,
    out: options.Out = None,
    device: options.Device = None,
) -> None:
    """Rewrite each line into the other style."""
    stream = Stream(file, column, out, _not_prose)
    from fairseq_irony.api.detector import Detector
    from fairseq_irony.api.rewriter import Rewriter

    rewriter = Rewriter.load(model, device)
    chooser = Detector.load(detector, device) if detector else None

    def answer(texts: list[str]) -> list[Answer]:
        answers = []
        for text, candidates in zip(texts, rewriter.candidates(texts, to, force, nbest, chooser), strict=True):
            scored = [{"text": c.text, "score": round(c.score, 4)} for c in candidates]
            record = {"source": text, "rewrite": candidates[0].text, "candidates": scored}
            answers.append(Answer([c.text for c in candidates], record))
        return answers

    stream.write(answer, ["rewrite", *(f"rewrite_{rank}" for rank in range(2, nbest + 1))], as_json)


def _not_prose(line: str) -> Answer:
    record = {"source": line, "rewrite": line, "candidates": [{"text": line, "score": 0.0}], "reason": "not prose"}
    return Answer([line], record)
