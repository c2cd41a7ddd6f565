"""The options that `binarize` and `train` share."""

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
