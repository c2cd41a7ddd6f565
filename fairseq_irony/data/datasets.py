"""The fairseq datasets: words for training, and whole texts for generation."""

import sys
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import Any

import numpy as np
import torch
from fairseq.data import FairseqDataset
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fairseq_irony.data.folder import Lines, Split
from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.text import words
from fairseq_irony.text.settings import Settings
from fairseq_irony.text.windows import windows

Texts = Lines | Sequence[str]
_LONGEST = 64  # the most that a text counts towards --max-tokens


class TrainingDataset(FairseqDataset):
    """An item is a line of each style and, if there are pairs, one for each direction: every update trains every loss.

    An epoch is one pass over the largest of these parts, and the others repeat. Items are in order
    of length, and each epoch draws new ones. They stay words, since the criterion adds the noise
    and only the model knows its target tokens.
    """

    def __init__(
        self, split: Split, settings: Settings, seed: int, directed_pairs: bool = False, most: int | None = None
    ) -> None:
        self.split, self.settings, self.seed, self.most = split, settings, seed, most
        self._part_sizes = [lines.sizes for lines in split.lines]
        self._pair_parts: dict[int, tuple[int, int]] = {}  # by target style: the part, and its first pair
        sizes = np.maximum(*(side.sizes for side in split.pairs))
        spans = {(1,): (0, split.forward), (0,): (split.forward, None)} if directed_pairs else {(0, 1): (0, None)}
        for styles, (first, end) in spans.items():
            if len(sizes[first:end]):
                self._pair_parts |= dict.fromkeys(styles, (len(self._part_sizes), first))
                self._part_sizes.append(sizes[first:end])
        self.set_epoch(0)
        longest = np.max([sizes[order] for sizes, order in zip(self._part_sizes, self._orders, strict=True)], axis=0)
        self.sizes = longest.clip(max=settings.max_words)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch
        rng = np.random.default_rng([self.seed, epoch])
        self._orders = []
        for sizes in self._part_sizes:
            drawn = rng.permutation(np.resize(rng.permutation(len(sizes)), len(self)))
            self._orders.append(drawn[np.argsort(sizes[drawn], kind="stable")])

    def __len__(self) -> int:
        return min(max(map(len, self._part_sizes)), self.most or sys.maxsize)

    def __getitem__(self, index: int) -> dict[str, Any]:
        """Each value but the seed has an entry for each style; for pairs, the one to write."""
        rng = Random(f"{self.seed} {self.epoch} {index}")
        drawn = [int(order[index]) for order in self._orders]
        texts, lines = zip(
            *(self._window(part[i], rng) for part, i in zip(self.split.lines, drawn, strict=False)), strict=True
        )
        pair_texts: list[Any] = [None, None]
        for to, (part, first) in self._pair_parts.items():
            pair_texts[to] = [self.split.pairs[side][first + drawn[part]] for side in (1 - to, to)]
        view = cache(lambda text: words.forms(words.split(text, self.settings.english)))
        pairs = [pair and tuple(map(view, pair)) for pair in pair_texts]
        return {"texts": texts, "lines": lines, "pair_texts": pair_texts, "pairs": pairs, "seed": rng.getrandbits(32)}

    def collater(self, items: list[dict[str, Any]]) -> dict[str, Any]:
        if not items:
            return {}
        return {"seeds": [item["seed"] for item in items]} | {
            key: [[item[key][style] for item in items if item[key][style] is not None] for style in (0, 1)]
            for key in ("texts", "lines", "pair_texts", "pairs")
        }

    def num_tokens(self, index: int) -> int:
        return int(self.sizes[index])

    def _window(self, text: str, rng: Random) -> tuple[str, list[str]]:
        """A part of the line that the model can take: as typed, and as the model sees it."""
        line = words.split(text, self.settings.english)
        part = line[rng.choice([*windows(words.forms(line), self.settings.max_words)] or [slice(0)])]
        return text[part[0].start : part[-1].end] if part else "", words.forms(part)


class TextDataset(FairseqDataset):
    """Texts as lossless tokens, which is how they pass through fairseq-generate and -interactive."""

    def __init__(self, sources: Texts, references: Texts | None, vocabulary: Vocabulary) -> None:
        self.sources, self.references, self.vocabulary = sources, references, vocabulary
        sizes = sources.sizes if isinstance(sources, Lines) else np.array([len(s.split()) + 1 for s in sources])
        self.sizes = sizes.clip(max=_LONGEST)  # a longer line is cut into windows, not refused

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, index: int) -> int:
        return int(index)

    def collater(self, indices: list[int]) -> dict[str, Any]:
        if not indices:
            return {}
        tokens = self._encode(self.sources, indices)
        return {
            "id": torch.tensor(indices),
            "net_input": {"src_tokens": tokens, "src_lengths": tokens.ne(self.vocabulary.pad()).sum(dim=1)},
            "target": self._encode(self.references, indices) if self.references else None,
        }

    def num_tokens(self, index: int) -> int:
        return int(self.sizes[index])

    def ordered_indices(self) -> NDArray[np.int64]:
        return np.argsort(self.sizes, kind="stable")

    def _encode(self, texts: Texts, indices: list[int]) -> Tensor:
        rows = [torch.tensor(self.vocabulary.encode_text(texts[i])) for i in indices]
        return pad_sequence(rows, batch_first=True, padding_value=self.vocabulary.pad())
