"""The examples of each loss, as tensors. The data loader makes all that need no model.

`criterions/denoise_backtranslate.py` says what each loss is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from random import Random
from typing import TypedDict

import torch
from torch import Tensor
from torch.nn.functional import pad

from fairseq_irony.data.noise import word_noise
from fairseq_irony.data.style_noise import StyleNoise
from fairseq_irony.tokens.notation import FILLERS, Notation, Words
from fairseq_irony.tokens.pieces import PAD

Examples = list[tuple[Words, Words]]  # input, and the sentence to write
_NEED_THE_MODEL = ("backtranslate", "refill", "rehearse")


class Pass(TypedDict):
    """The examples of the losses that go through one encoder and decoder, together, since a small pass is slow."""

    sizes: dict[str, tuple[int, int]]  # each loss's rows, and their target tokens
    source: dict[str, Tensor]  # `Notation.source_arrays`
    targets: Tensor  # (B, T)


class Lesson(TypedDict):
    """All that one style's decoder learns from a batch. fairseq needs it to be a dict."""

    lines: dict[str, int]  # how many of the batch's each loss has taken
    own: Pass | None  # through that style's own encoder
    across: Pass | None  # through the other's
    unfinished: dict[str, Examples]  # the model has yet to rewrite their inputs


@dataclass(frozen=True)
class Lessons:
    notation: Notation
    max_words: int
    weights: dict[str, float]  # of the losses that are on
    noise_rates: tuple[float, float, float]  # of deleting, duplicating and swapping a word
    style_noise: StyleNoise | None

    def of(
        self, lines: Sequence[Sequence[Words]], pairs: Sequence[Examples], seeds: Sequence[int], training: bool
    ) -> list[Lesson]:
        """For each style. So are `lines`, and `pairs` by the style of the rewrite."""
        # A weight below 1 is met by that share of the batch, which saves the time of the rest.
        counts = {name: math.ceil(len(seeds) * (min(w, 1) if training else 1)) for name, w in self.weights.items()}
        lessons = []
        for style in (0, 1):
            examples = {name: self._examples(name, lines, pairs, seeds, style, n) for name, n in counts.items()}
            unfinished = {name: examples.pop(name) for name in _NEED_THE_MODEL if name in examples}
            own = self.as_pass({"denoise": examples.pop("denoise", [])})
            lessons.append(Lesson(lines=counts, own=own, across=self.as_pass(examples), unfinished=unfinished))
        return lessons

    def _examples(
        self,
        name: str,
        all_lines: Sequence[Sequence[Words]],
        pairs: Sequence[Examples],
        seeds: Sequence[int],
        style: int,
        count: int,
    ) -> Examples:
        lines = all_lines[1 - style if name == "rehearse" else style][:count]
        seeded = zip(lines, (Random(seed + style) for seed in seeds), strict=False)
        if name == "pair":
            return list(pairs[style][:count])
        if name == "denoise":
            return [(word_noise(x, rng, *self.noise_rates), x) for x, rng in seeded]
        if self.style_noise and name == "style_noise":
            return [(noisy, x) for x, rng in seeded if (noisy := self.style_noise(x, style, rng)) != x]
        if self.style_noise and name in ("fill_in", "refill"):
            return [(holed, x) for x in lines if (holed := self.style_noise.blanked(x, style)) != x]
        return [(x, x) for x in lines]

    def as_pass(self, by_loss: dict[str, Examples]) -> Pass | None:
        """Without the examples that are too long for the model. None if that leaves none."""
        short = {name: [x for x in its if max(map(len, x)) <= self.max_words] for name, its in by_loss.items()}
        if not (examples := list(chain.from_iterable(short.values()))):
            return None
        source, targets = self.notation.source_arrays([x for x, _ in examples]), self.notation.targets(examples)
        lengths = iter((targets != PAD).sum(axis=1).tolist())
        return Pass(
            sizes={name: (len(its), sum(islice(lengths, len(its)))) for name, its in short.items() if its},
            source={name: torch.from_numpy(rows) for name, rows in source.items()},
            targets=torch.from_numpy(targets),
        )


def joined(first: Pass, second: Pass) -> Pass:
    def stacked(upper: Tensor, lower: Tensor, filler: int) -> Tensor:
        width = max(upper.size(1), lower.size(1))
        return torch.cat([pad(rows, (0, width - rows.size(1)), value=filler) for rows in (upper, lower)])

    return Pass(
        sizes=first["sizes"] | second["sizes"],
        source={name: stacked(rows, second["source"][name], FILLERS[name]) for name, rows in first["source"].items()},
        targets=stacked(first["targets"], second["targets"], PAD),
    )
