"""The `fairseq-irony` command."""

import io
import sys
from typing import Annotated

import typer

from fairseq_irony import __version__, errors
from fairseq_irony.cli import (
    binarize,
    compared,
    detect,
    distill,
    evaluate,
    export,
    fetch,
    path,
    prepare,
    ranks,
    rewrite,
    score,
    serve,
    sheet,
    train,
)

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(rewrite.rewrite)
app.command()(detect.detect)
app.command()(serve.serve)
app.command()(prepare.prepare)
app.command()(train.train)
app.command()(distill.distill)
app.command()(score.score)
app.command(cls=compared.ManyFiles)(evaluate.evaluate)
app.command(cls=compared.ManyFiles)(sheet.sheet)
app.command()(ranks.ranks)
app.command()(binarize.binarize)
app.command()(export.export)
app.command()(fetch.fetch)
app.command()(path.path)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Rewrite English between literal and ironic, detect irony, or train a rewriter for any two styles."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        app()
    except Exception as error:
        if line := errors.message(error):
            sys.exit(line)
        raise
