"""The bundled checkpoints, each beside its model card."""

from os import PathLike
from pathlib import Path

PLUGIN = Path(__file__).resolve().parents[1]
REWRITER = PLUGIN / "pretrained" / "rewriter.pt"
DETECTOR = PLUGIN / "pretrained" / "detector.pt"
SMALL_DETECTOR = PLUGIN / "pretrained" / "detector_small.pt"
SENTIMENT = {style: PLUGIN / "pretrained" / f"sentiment_{style}.pt" for style in ("literal", "ironic")}


def classifier_path(name: str | PathLike[str] | None) -> Path:
    """The bundled detector for None, the small one for "small", and else the path as it is."""
    return SMALL_DETECTOR if name == "small" else Path(name or DETECTOR)
