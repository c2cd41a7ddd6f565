from enum import Enum
from typing import Annotated

import typer

from fairseq_irony import pretrained


class Bundled(str, Enum):
    rewriter = "rewriter"
    large_rewriter = "large-rewriter"
    detector = "detector"
    small = "small"
    large = "large"


def path(name: Annotated[Bundled | None, typer.Argument(help="A bundled checkpoint.")] = None) -> None:
    """Print the plugin's folder, for --user-dir, or a bundled checkpoint's path."""
    if name is None:
        print(pretrained.PLUGIN)
    else:
        print(pretrained.REWRITER_NAMES.get(name.value) or pretrained.classifier_path(name.value))
