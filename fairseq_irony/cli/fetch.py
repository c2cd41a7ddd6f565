from pathlib import Path
from typing import Annotated

import typer


def fetch(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME...", help="With none, list the corpora.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Each corpus gets a folder here.")] = Path("data/raw"),
    mirror: Annotated[
        list[str] | None,
        typer.Option(metavar="DIR", help="A folder or URL laid out like --out, used in place of GitHub. Repeatable."),
    ] = None,
) -> None:
    """Download public corpora, checksummed, and print their folders."""
    from fairseq_irony.corpus import fetch as corpora

    if not names:
        for name, source in corpora.sources().items():
            print(f"{name:20}{source['credit']}")
        return
    for folder in corpora.fetch(names, out, mirror or ()):
        print(folder)
