from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony import pretrained
from fairseq_irony.cli import options
from fairseq_irony.errors import InputError
from fairseq_irony.text.settings import parse_styles, uses_english


def train(
    folder: options.Folder,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run's folder. Give it again to resume.")],
    fairseq_options: Annotated[
        list[str] | None, typer.Argument(metavar="[-- FAIRSEQ OPTIONS]", help="Passed on to fairseq-train.")
    ] = None,
    styles: Annotated[
        str | None, typer.Option(metavar="A,B", help="The two styles; by default literal,ironic, or those of --from.")
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="CHECKPOINT|bundled|large", help="A rewriter to adapt to the text.")
    ] = None,
    arch: Annotated[
        str | None,
        typer.Option(metavar="dual_seq2seq|dual_editor|dual_transformer", help="By default, one that suits the text."),
    ] = None,
    backbone: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR|none", help="The pretrained model to build on; none downloads nothing."),
    ] = None,
    minutes: Annotated[float, typer.Option(min=0.01, help="The most time to train, over all resumed runs.")] = 30,
    rewards: Annotated[
        str | None,
        typer.Option(metavar="A,B,...|none", help="For a last stage; by default only where it can help."),
    ] = None,
    text_rules: options.TextRules = "auto",
    vocab_size: options.VocabSize = options.VOCAB_SIZE,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Options of fairseq-train, in a section for each stage.")
    ] = None,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Train a rewriter on plain text, ending in RUN/model.pt."""
    names = parse_styles(styles or options.STYLES)
    english = uses_english(text_rules, names)
    from fairseq_irony.training import adapting, rewriter
    from fairseq_irony.training.options import UserOptions, from_arguments, read_config
    from fairseq_irony.training.plan import Plan

    checkpoint = pretrained.rewriter_path(start) if start else None
    if checkpoint:
        theirs = adapting.settings_of(checkpoint)
        if (styles and names != theirs.styles) or (text_rules != "auto" and english != theirs.english):
            raise InputError(f"{start} keeps its text rules and its styles, {','.join(theirs.styles)}: leave those out")
        names, english = theirs.styles, theirs.english
    user = UserOptions(read_config(config) if config else {}, from_arguments(fairseq_options or ()))
    plan = Plan(names, english, vocab_size, minutes, arch, backbone, rewards, checkpoint, user)
    print(rewriter.train(folder, out, plan))
