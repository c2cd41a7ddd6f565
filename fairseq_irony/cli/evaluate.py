import json
from pathlib import Path
from typing import Annotated, Any

import typer

from fairseq_irony import compat, pretrained
from fairseq_irony.atomic import check_replaceable, opens_with, replacing
from fairseq_irony.cli import compared, options
from fairseq_irony.errors import InputError
from fairseq_irony.evaluation.cases import Cases, aligned
from fairseq_irony.io.output import check_new
from fairseq_irony.io.tables import read_texts
from fairseq_irony.text.settings import IRONY

_TOKENIZERS = ("13a", "intl", "char", "zh", "none")  # sacreBLEU's others download or need more packages


def evaluate(
    source: compared.Source,
    outputs: compared.Outputs,
    to: Annotated[str, typer.Option(metavar="STYLE", help="The style that was asked for.")] = IRONY[1],
    to_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The style asked of each line, for a set with both directions.")
    ] = None,
    references: Annotated[
        list[Path] | None, typer.Option("--reference", metavar="FILE...", help="Rewrites by people.")
    ] = None,
    metrics: Annotated[
        str | None, typer.Option(metavar="NAME,...", help="Such as bleu,edit or j; by default all that apply.")
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="PATH|large", help="The style classifier; by default the bundled detector.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="R.html", help="Also write a page with every rewrite.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the tables.")] = False,
    append: Annotated[
        list[str] | None, typer.Option(metavar="STYLE=WORDS", help="What the appending baseline adds. Repeatable.")
    ] = None,
    tokenize: Annotated[str, typer.Option(metavar="|".join(_TOKENIZERS), help="sacreBLEU's tokenizer.")] = "13a",
    similarity_model: Annotated[str | None, typer.Option(help="A sentence encoder's name or folder.")] = None,
    language_model: Annotated[str | None, typer.Option(help="A causal language model's name or folder.")] = None,
    column: compared.SourceColumn = None,
    output_column: compared.OutputColumn = None,
    reference_column: Annotated[str | None, typer.Option(help="Likewise; by default reference.")] = None,
    device: options.Device = None,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Score any systems' rewrites side by side, beside a copy and an appending baseline."""
    if tokenize not in _TOKENIZERS:
        raise InputError(f"--tokenize is one of {', '.join(_TOKENIZERS)}, not {tokenize!r}")
    names, files = compared.read_systems(source, outputs, column, output_column)
    files += [
        (path, read_texts(path, reference_column, "reference", "--reference-column")) for path in references or ()
    ]
    files += [(to_file, read_texts(to_file, None, "to", "a column named to"))] if to_file else []
    if report:
        check_new(report, [path for path, _ in files])
        check_replaceable(report, "an earlier report", opens_with("<title>fairseq-irony evaluation</title>"))
    sources, *columns = aligned(files)
    styles = [style.strip() for style in columns.pop()] if to_file else [to] * len(sources)
    if "" in styles:
        raise InputError(f"{to_file or '--to'}: no style is named for the line {sources[styles.index('')][:60]!r}")
    cases, systems = Cases(sources, styles, columns[len(names) :]), dict(zip(names, columns, strict=False))
    if references and not any(cases.line_references):
        raise InputError(f"{references[0]}: every line is blank, so there is no reference to score against")

    from fairseq_irony.evaluation import baselines, judges, measures, results
    from fairseq_irony.evaluation.metrics import choose, measures_of

    chosen = choose(metrics, bool(references), styles, judge)
    appended = baselines.typical_words(cases, list(systems.values()))
    for style, _, words in (text.partition("=") for text in append or ()):
        if style not in appended or not words.strip():
            raise InputError(f"--append takes STYLE=WORDS, where STYLE is {' or '.join(appended)}")
        appended[style] = words.replace("+", " ")

    path = pretrained.classifier_path(judge)
    models = judges.Models(path, similarity_model or judges.SIMILARITY_MODEL, language_model or judges.LANGUAGE_MODEL)
    shared = measures.Shared(cases, models.judges(lambda: _device(device)), tokenize)
    found = results.evaluate(shared, systems, chosen, appended, models.names(measures_of(chosen)))
    print(json.dumps(found.as_json(), ensure_ascii=False, indent=2) if as_json else found.as_text())
    if report:
        from fairseq_irony.evaluation.report import render

        with replacing(report) as scratch:
            scratch.write_text(render(found), encoding="utf-8")


def _device(name: str | None) -> Any:
    """Imported late, so that the metrics that need no model do not wait for torch."""
    compat.register()  # which imports fairseq quietly
    from fairseq_irony.engines.loading import find_device

    return find_device(name)
