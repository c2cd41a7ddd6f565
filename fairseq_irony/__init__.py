"""Rewrite text between literal and ironic, or any two styles, and detect irony, with fairseq."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fairseq_irony import compat
from fairseq_irony.errors import InputError
from fairseq_irony.version import __version__

if TYPE_CHECKING:
    from fairseq_irony.api.detector import Detector
    from fairseq_irony.api.rewriter import Rewriter

__all__ = ["Detector", "InputError", "Rewriter", "__version__"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `--help`, `path` and `fetch` should not pay.
    if name in ("Detector", "Rewriter"):
        return getattr(import_module(f"fairseq_irony.api.{name.lower()}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


compat.watch()
