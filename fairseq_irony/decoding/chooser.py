"""A style classifier that chooses among a rewriter's likeliest outputs.

A model's likeliest output often keeps the source's style, and its second or third does not.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from fairseq_irony.classifying.frozen import load_frozen
from fairseq_irony.errors import InputError

_WEIGHT = 2.0  # of the classifier's log-probability, beside the rewriter's
_LEAST = 0.02  # no probability counts as lower, which bounds how unlikely a rewrite the classifier can bring forward


class Chooser:
    def __init__(self, checkpoint: bytes) -> None:
        """`checkpoint` is the classifier's file, which travels inside the rewriter's."""
        self.checkpoint = checkpoint
        with TemporaryDirectory() as folder:
            path = Path(folder, "chooser.pt")
            path.write_bytes(checkpoint)
            try:
                self._classifier = load_frozen(path, "cpu")
            except InputError as error:
                raise InputError(str(error).replace(str(path), "this rewriter's style classifier")) from None

    def bonuses(self, texts: Sequence[str], style: str) -> list[float]:
        """What to add to each text's log-probability, as a rewrite into `style`."""
        label = self._classifier.label_for(style)
        chances = (verdict.probabilities.get(label, 0.0) for verdict in self._classifier.detect(texts))
        return [_WEIGHT * math.log(max(chance, _LEAST)) for chance in chances]
