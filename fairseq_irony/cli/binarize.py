from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony import compat
from fairseq_irony.cli import options
from fairseq_irony.text.settings import parse_styles, uses_english


def binarize(
    folder: options.Folder,
    out: Annotated[Path, typer.Option(metavar="BIN", help="The folder to write.")],
    styles: options.Styles = options.STYLES,
    text_rules: options.TextRules = "auto",
    vocab_size: options.VocabSize = options.VOCAB_SIZE,
    like: Annotated[
        Path | None, typer.Option(metavar="CHECKPOINT", help="Use this rewriter's vocabulary, so as to fine-tune it.")
    ] = None,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Turn plain text into a tokenizer, a dictionary and fairseq's binary files."""
    names = parse_styles(styles)
    english = uses_english(text_rules, names)
    compat.register()  # which imports fairseq quietly
    from fairseq_irony.data.binarize import binarize as write

    write(folder, out, names, english, vocab_size, like)
