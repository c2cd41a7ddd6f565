from enum import StrEnum
from typing import Annotated

import typer

from fairseq_irony import pretrained


class Bundled(StrEnum):
    rewriter = "rewriter"


def path(name: Annotated[Bundled | None, typer.Argument(help="A bundled checkpoint.")] = None) -> None:
    """Print the plugin's folder, for --user-dir, or a bundled checkpoint's path."""
    print(pretrained.REWRITER if name else pretrained.PLUGIN)
