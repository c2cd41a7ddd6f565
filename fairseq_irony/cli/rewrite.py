import json
import sys
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from fairseq_irony.text import tables
from fairseq_irony.text.lines import read_blocks

_TABLE_BLOCK = 2048  # rows


def rewrite(
    file: Annotated[
        Path | None, typer.Argument(help="Text, a sentence a line, or a table. Standard input by default.")
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="STYLE", help="The style to write; by default the model's second, ironic.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Change even a line that seems to be in that style.")] = False,
    model: Annotated[Path | None, typer.Option(help="A checkpoint, in place of the bundled one.")] = None,
    nbest: Annotated[int, typer.Option(min=1, help="Up to this many rewrites of a line, separated by tabs.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Write a JSON object for each line, with scores.")] = False,
    column: Annotated[
        str | None, typer.Option(help="Read FILE as CSV, TSV or JSON lines, and rewrite this column into a new one.")
    ] = None,
    device: Annotated[str | None, typer.Option(help="cpu, cuda, cuda:1 ...; by default a GPU if there is one.")] = None,
) -> None:
    """Rewrite each line into the other style."""
    file = None if file == Path("-") else file
    if file and not column and file.suffix.lower() in tables.SUFFIXES:
        column = "text"
    table = tables.open_table(file, column) if column else None
    if table:
        rows = iter(table)
        blocks = iter(lambda: list(islice(rows, _TABLE_BLOCK)), [])
    else:
        blocks = ([(None, line) for line in lines] for lines in read_blocks(file))
    if file:  # refuse a bad file before the seconds that torch takes to load
        blocks = chain(list(islice(blocks, 1)), blocks)

    from fairseq_irony.api.rewriter import Rewriter

    rewriter = Rewriter.load(model, device)
    rewriter.candidates([], to, force, nbest)  # and bad options before waiting for input
    if table and not as_json:
        table.write_header(sys.stdout, ["rewrite", *(f"rewrite_{rank}" for rank in range(2, nbest + 1))])
    with tqdm(unit=" lines", delay=3, leave=False, disable=sys.stdout.isatty() or None) as progress:
        for block in blocks:
            results = rewriter.candidates([text for _, text in block], to, force, nbest)
            for (row, text), candidates in zip(block, results, strict=True):
                texts = [candidate.text for candidate in candidates]
                if as_json:
                    scored = [{"text": c.text, "score": round(c.score, 4)} for c in candidates]
                    print(json.dumps({"source": text, "rewrite": texts[0], "candidates": scored}, ensure_ascii=False))
                elif table:
                    table.write_row(sys.stdout, row, texts + [""] * (nbest - len(texts)))
                else:
                    print("\t".join(texts))
            sys.stdout.flush()
            progress.update(len(block))
