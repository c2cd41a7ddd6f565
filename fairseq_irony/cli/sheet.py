from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony.cli import compared, options
from fairseq_irony.errors import InputError
from fairseq_irony.evaluation import ranking
from fairseq_irony.evaluation.cases import aligned
from fairseq_irony.io.output import check_new
from fairseq_irony.io.tables import JSON_SUFFIXES


def sheet(
    source: compared.Source,
    outputs: compared.Outputs,
    out: Annotated[Path, typer.Option(metavar="SHEET.csv", help="The sheet to write; its key goes beside it.")],
    size: Annotated[int, typer.Option(min=1, help="Source lines to draw.")] = 50,
    aspects: Annotated[str, typer.Option(metavar="A,B,...", help="What to rank by.")] = ",".join(ranking.ASPECTS),
    seed: Annotated[int, typer.Option(help="For the sample and its order.")] = 1,
    column: compared.SourceColumn = None,
    output_column: compared.OutputColumn = None,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Write a blind, shuffled sheet on which people rank the systems' rewrites."""
    names, files = compared.read_systems(source, outputs, column, output_column)
    if len(names) < 2:
        raise InputError("ranking needs two or more files as --output")
    headers = [name.strip().lower() for name in aspects.split(",")]
    if not all(map(str.isidentifier, headers)) or len({"id", "item", "source", "rewrite", *headers}) < 4 + len(headers):
        raise InputError(f"--aspects takes different words, as in formality,content, not {aspects!r}")
    if out.suffix.lower() in (*JSON_SUFFIXES, ".xlsx", ".gz"):
        raise InputError(f"{out}: a sheet is a .csv or .tsv file, which raters may save as .xlsx")
    key = out.with_name(f"{out.stem}.key.json")
    for path in out, key:
        check_new(path, [])
        if path.exists():  # it may hold hours of ranking
            raise InputError(f"{path}: exists already; choose another --out")
    sources, *columns = aligned(files)
    ranking.write_sheet(out, key, sources, dict(zip(names, columns, strict=True)), headers, size, seed)
    print(f"Give each rater a copy of {out}, to rank each item's rows from 1, the best. Keep {key} from them.")
