from enum import Enum
from typing import Annotated

import typer

from fairseq_irony import pretrained


class Bundled(str, Enum):
    rewriter = "rewriter"
    detector = "detector"
    small = "small"


def path(name: Annotated[Bundled | None, typer.Argument(help="A bundled checkpoint.")] = None) -> None:
    """Print the plugin's folder, for --user-dir, or a bundled checkpoint's path."""
    paths = {"rewriter": pretrained.REWRITER, "detector": pretrained.DETECTOR, "small": pretrained.SMALL_DETECTOR}
    print(paths[name.value] if name else pretrained.PLUGIN)
