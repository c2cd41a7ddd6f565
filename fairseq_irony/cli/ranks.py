import json
from pathlib import Path
from typing import Annotated

import typer

from fairseq_irony.cli import options
from fairseq_irony.evaluation import ranking
from fairseq_irony.io.aligned import aligned_table


def ranks(
    sheets: Annotated[list[Path], typer.Argument(metavar="SHEET...", help="Filled sheets, one for each rater.")],
    key: Annotated[Path, typer.Option(metavar="FILE", help="The key that `sheet` wrote.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")] = False,
    encoding: options.Encoding = options.ENCODING,
) -> None:
    """Turn filled ranking sheets into each system's mean rank, and the raters' agreement."""
    rows = ranking.read_key(key)
    summary = ranking.summarise([ranking.read_sheet(path, rows) for path in sheets], rows["aspects"])
    if as_json:
        print(json.dumps(summary, ensure_ascii=False, indent=2))
        return
    columns = summary.values()
    table = [["Mean rank ↓", *summary]]
    table += [[name, *(f"{c['mean_ranks'][name]:.2f}" for c in columns)] for name in next(iter(columns))["mean_ranks"]]
    table += [["Krippendorff's alpha", *("-" if c["alpha"] is None else f"{c['alpha']:.2f}" for c in columns)]]
    print(aligned_table(table))
