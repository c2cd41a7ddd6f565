"""Labelled texts as fairseq's trainer takes them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from fairseq.data import FairseqDataset
from numpy.typing import NDArray
from torch import Tensor

from fairseq_irony.models.classifier import net_input
from fairseq_irony.tokens.passages import Passage


class LabelledDataset(FairseqDataset):
    def __init__(
        self, texts: Sequence[list[Passage]], targets: Tensor, sentence_targets: Sequence[Sequence[float]]
    ) -> None:
        """`targets` has each text's score, or its probability of each class.

        `sentence_targets` has P(second label) for each sentence of a text, or nothing where that is not known.
        """
        self.texts, self.targets, self.sentence_targets = texts, targets, sentence_targets
        self.sizes = np.array([sum(len(passage.tokens) for passage in passages) for passages in texts])

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: int) -> int:
        return int(index)

    def collater(self, indices: list[int]) -> dict[str, Any]:
        if not indices:
            return {}
        return {
            "net_input": net_input([passage for i in indices for passage in self.texts[i]]),
            "window_counts": torch.tensor([len(self.texts[i]) for i in indices]),
            "target": self.targets[indices],
            "sentence_target": torch.tensor([row for i in indices for row in self._sentence_rows(i)]),
        }

    def _sentence_rows(self, index: int) -> list[tuple[float, float]]:
        """The two classes' probabilities for each sentence of each passage. Two zeros teach nothing."""
        known = self.sentence_targets[index]
        numbers = (number for passage in self.texts[index] for number in passage.judged)
        return [(1 - known[number], known[number]) if known else (0.0, 0.0) for number in numbers]

    def num_tokens(self, index: int) -> int:
        return int(self.sizes[index])

    def ordered_indices(self) -> NDArray[np.int64]:
        """By length, to spare padding. fairseq seeds NumPy here, and ties must not stay sorted by label."""
        drawn = np.random.permutation(len(self))
        return drawn[np.argsort(self.sizes[drawn], kind="stable")]
