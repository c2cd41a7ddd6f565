"""The bundled checkpoints, each beside its model card."""

from pathlib import Path

PLUGIN = Path(__file__).resolve().parents[1]
REWRITER = PLUGIN / "pretrained" / "rewriter.pt"
DETECTOR = PLUGIN / "pretrained" / "detector.pt"
SMALL_DETECTOR = PLUGIN / "pretrained" / "detector_small.pt"
