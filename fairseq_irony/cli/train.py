from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony.cli import options
from fairseq_irony.text.settings import parse_styles, uses_english


def train(
    folder: options.Folder,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run's folder. Give it again to resume.")],
    fairseq_options: Annotated[
        list[str] | None, typer.Argument(metavar="[-- FAIRSEQ OPTIONS]", help="Passed on to fairseq-train.")
    ] = None,
    styles: options.Styles = options.STYLES,
    arch: Annotated[str, typer.Option(metavar="dual_editor|dual_transformer", help="The model.")] = "dual_editor",
    minutes: Annotated[float, typer.Option(min=0.01, help="The most time to train, over all resumed runs.")] = 30,
    rewards: Annotated[
        str | None,
        typer.Option(metavar="A,B,...|none", help="For the last stage; by default those that suit the styles."),
    ] = None,
    text_rules: options.TextRules = "auto",
    vocab_size: options.VocabSize = options.VOCAB_SIZE,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Options of fairseq-train, in a section for each stage.")
    ] = None,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Train a rewriter on plain text, ending in RUN/model.pt."""
    names = parse_styles(styles)
    english = uses_english(text_rules, names)
    from fairseq_irony.training import rewriter
    from fairseq_irony.training.options import UserOptions, from_arguments, read_config

    user = UserOptions(read_config(config) if config else {}, from_arguments(fairseq_options or ()))
    print(rewriter.train(folder, out, rewriter.Plan(names, english, vocab_size, arch, minutes, rewards, user)))
