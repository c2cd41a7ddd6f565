"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony.io.source import reading_as
from fairseq_irony.text.settings import IRONY

STYLES = ",".join(IRONY)
VOCAB_SIZE = 8000
ENCODING = "utf-8"


def _read_as(context: typer.Context, encoding: str) -> str:
    """Every file that the command opens follows --encoding, so the command need not pass it on."""
    context.with_resource(reading_as(encoding))
    return encoding


Encoding = Annotated[
    str,
    typer.Option(
        metavar="NAME", callback=_read_as, help="Of each input with no byte-order mark, such as windows-1252."
    ),
]
Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="Holds train.A and train.B, a sentence a line; valid.* and pairs if any.")
]
Styles = Annotated[str, typer.Option(metavar="A,B", help="The names of the two styles.")]
TextRules = Annotated[
    str,
    typer.Option(
        metavar="auto|english|none",
        help="english: lower-cased view, protected names, a/an. auto gives that to literal,ironic only.",
    ),
]
VocabSize = Annotated[int, typer.Option(min=1, help="The most sentencepiece pieces to learn.")]

File = Annotated[Path | None, typer.Argument(help="Text, a sentence a line, or a table. Standard input by default.")]
AsJson = Annotated[bool, typer.Option("--json", help="Write a JSON object for each line, with scores.")]
Column = Annotated[
    str | None, typer.Option(help="Read this column of a table, or a.b of JSON, and add the results as new columns.")
]
Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write here; .csv, .tsv, .json, .jsonl or .xlsx makes it a table.")
]
Device = Annotated[str | None, typer.Option(help="cpu, cuda, cuda:1 ...; by default a GPU if there is one.")]
Threshold = Annotated[
    float | None, typer.Option(metavar="P", help="The probability from which a text is ironic; by default the model's.")
]
Backbone = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The pretrained model's folder, in place of a download.")
]
