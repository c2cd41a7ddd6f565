"""What fairseq's commands print: short errors, and logs that can be read."""

import sys
from types import TracebackType
from typing import Any

import torch
from fairseq.logging import progress_bar

from fairseq_irony import errors

_stock_excepthook = sys.excepthook
_stock_format_stat = progress_bar.format_stat


def excepthook(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    if line := errors.message(error):
        print(line, file=sys.stderr)
    elif not isinstance(error, KeyboardInterrupt | BrokenPipeError):
        _stock_excepthook(kind, error, traceback)


def format_stat(stat: Any) -> Any:
    """fairseq-validate prints each batch's log, and the tallies in it hold thousands of numbers."""
    return "..." if torch.is_tensor(stat) and stat.numel() > 1 else _stock_format_stat(stat)
