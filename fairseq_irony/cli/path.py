from enum import Enum
from typing import Annotated

import typer

from fairseq_irony import pretrained


class Bundled(str, Enum):
    rewriter = "rewriter"
    detector = "detector"
    small = "small"
    large = "large"


def path(name: Annotated[Bundled | None, typer.Argument(help="A bundled checkpoint.")] = None) -> None:
    """Print the plugin's folder, for --user-dir, or a bundled checkpoint's path."""
    if name is None:
        print(pretrained.PLUGIN)
    else:
        print(pretrained.REWRITER if name is Bundled.rewriter else pretrained.classifier_path(name.value))
