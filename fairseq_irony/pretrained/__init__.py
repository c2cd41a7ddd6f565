"""The bundled checkpoints, each beside its model card."""

from os import PathLike
from pathlib import Path

PLUGIN = Path(__file__).resolve().parents[1]
REWRITER = PLUGIN / "pretrained" / "rewriter.pt"
REFEREE = PLUGIN / "pretrained" / "referee.pt"
DETECTOR = PLUGIN / "pretrained" / "detector.pt"
SMALL_DETECTOR = PLUGIN / "pretrained" / "detector_small.pt"
SENTIMENT = {style: PLUGIN / "pretrained" / f"sentiment_{style}.pt" for style in ("literal", "ironic")}


def classifier_path(name: str | PathLike[str] | None) -> Path:
    """The bundled detector for None, "default" or "detector", the small one for "small", and else the path."""
    named: dict[object, Path] = {"default": DETECTOR, "detector": DETECTOR, "small": SMALL_DETECTOR}
    return named.get(name) or Path(name or DETECTOR)
