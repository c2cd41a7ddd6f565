"""The bundled checkpoints, each beside its model card."""

from os import PathLike
from pathlib import Path

PLUGIN = Path(__file__).resolve().parents[1]
REWRITER = PLUGIN / "pretrained" / "rewriter.pt"
LARGE_REWRITER = PLUGIN / "pretrained" / "rewriter_large.pt"
REFEREE = PLUGIN / "pretrained" / "referee.pt"
DETECTOR = PLUGIN / "pretrained" / "detector.pt"
LARGE_DETECTOR = PLUGIN / "pretrained" / "detector_large.pt"
SENTIMENT = {style: PLUGIN / "pretrained" / f"sentiment_{style}.pt" for style in ("literal", "ironic")}

# Where a command takes either kind, `large` is the detector.
REWRITER_NAMES = {"bundled": REWRITER, "rewriter": REWRITER, "large-rewriter": LARGE_REWRITER}
_REWRITERS = {"default": REWRITER, "large": LARGE_REWRITER, **REWRITER_NAMES}
_CLASSIFIERS: dict[object, Path] = {
    "default": DETECTOR,
    "detector": DETECTOR,
    "small": DETECTOR,
    "large": LARGE_DETECTOR,
}


def rewriter_path(name: str | PathLike[str] | None) -> Path:
    """A bundled rewriter by its name, the default one for None, and else the path."""
    return _REWRITERS[name] if isinstance(name, str) and name in _REWRITERS else Path(name or REWRITER)


def classifier_path(name: str | PathLike[str] | None) -> Path:
    """A bundled detector by its name, the default one for None, and else the path."""
    return _CLASSIFIERS.get(name) or Path(name or DETECTOR)
