import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony import pretrained
from fairseq_irony.atomic import check_replaceable, opens_with, replacing
from fairseq_irony.cli import options
from fairseq_irony.corpus.steps import CHANGES, FILTERS, Steps
from fairseq_irony.errors import InputError, stop
from fairseq_irony.io.dumps import Dump
from fairseq_irony.io.output import check_new
from fairseq_irony.text.settings import IRONY
from fairseq_irony.tokens.batching import available_cores


def prepare(
    raw: Annotated[
        list[Path], typer.Argument(metavar="RAW...", help="Text, tables, or dumps of Twitter, Mastodon or Reddit.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    column: Annotated[
        str | None, typer.Option(help="The text's column: its name, or its number if there is no header.")
    ] = None,
    label_column: Annotated[
        str | None, typer.Option(help="A column of labels: ironic and literal, or 1 and 0.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="PATH|large", help="The classifier for lines that have no label.")
    ] = None,
    threshold: Annotated[
        float, typer.Option(min=0, max=1, help="The P(ironic) from which a line is.")
    ] = Steps.threshold,
    exclude: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Keep these texts out, such as a test set. Repeatable.")
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="STEP,...", help=f"Switch off: {', '.join([*FILTERS, *CHANGES])}.")
    ] = None,
    min_words: Annotated[int, typer.Option(min=0, help="Drop a shorter line.")] = Steps.min_words,
    max_words: Annotated[int, typer.Option(min=1, help="Drop a longer line.")] = Steps.max_words,
    rare_below: Annotated[int, typer.Option(min=1, help="A word seen fewer times is rare.")] = Steps.rare_below,
    max_rare: Annotated[int, typer.Option(min=0, help="Drop a line with more rare words.")] = Steps.max_rare,
    polarity: Annotated[
        float, typer.Option(min=0, max=1, help="A literal line needs a word at least this polar.")
    ] = Steps.polarity,
    abbreviations: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lines of ABBREVIATION MEANING, in place of the short list.")
    ] = None,
    normalised: Annotated[
        bool, typer.Option("--normalised", "--normalized", help="Write the paper's form, not the lines as typed.")
    ] = False,
    rejected: Annotated[
        Path | None, typer.Option(metavar="FILE", help="List each dropped line, and why, as TSV.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a corpus that DIR holds.")] = False,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes; by default one for each core.")] = None,
    device: options.Device = None,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Turn raw tweets into a literal and an ironic corpus, for `train`."""
    from fairseq_irony.corpus import paper_form
    from fairseq_irony.corpus import prepare as corpus
    from fairseq_irony.corpus.ledger import Ledger, as_table

    skipped = frozenset(step.strip() for names in skip or () for step in names.split(","))
    table = paper_form.read_abbreviations(abbreviations or paper_form.ABBREVIATIONS)
    steps = Steps(skipped, min_words, max_words, rare_below, max_rare, polarity, threshold, normalised, table)
    inputs = [*raw, *(exclude or ()), *filter(None, [abbreviations]), pretrained.classifier_path(model)]
    corpus.check_out(out, overwrite, [*raw, *(exclude or ())])
    for path in inputs:
        if path.stat() and path.is_dir():  # a missing file must not stop the run after an hour
            raise InputError(f"{path}: a folder; name its files")
    out.parent.mkdir(parents=True, exist_ok=True)
    if rejected:
        check_new(rejected, inputs)
        check_replaceable(rejected, "a list of dropped lines", opens_with("step\twhere\ttext"))

    @cache
    def detector() -> corpus.Classifier:
        from fairseq_irony.api.detector import Detector

        return Detector.load(model, device).probability

    with ExitStack() as stack:
        listing = rejected and stack.enter_context(replacing(rejected)).open("w", encoding="utf-8", newline="")
        ledger = Ledger(stack.enter_context(listing) if listing else None)
        tweets = (tweet for path in raw for tweet in Dump(path, column, label_column, ledger.report))
        excluded = (tweet for path in exclude or () for tweet in Dump(path, None, None, stop, labelled=False))
        summary = corpus.prepare(
            tweets, out, steps, lambda texts: detector()(texts), ledger, excluded, workers or available_cores()
        )
    print(as_table(summary))
    for style in IRONY:
        if f"valid.{style}" not in summary["kept"]:
            print(f"warning: too few {style} lines are left to train a rewriter", file=sys.stderr)
