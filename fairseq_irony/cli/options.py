"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony.text.settings import IRONY

STYLES = ",".join(IRONY)
VOCAB_SIZE = 8000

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
    str | None, typer.Option(help="Read this column of CSV, TSV or JSON lines, and add the results as new columns.")
]
Device = Annotated[str | None, typer.Option(help="cpu, cuda, cuda:1 ...; by default a GPU if there is one.")]
