"""The fairseq datasets: words for training, and whole texts for generation."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from typing import Any, NamedTuple, TypedDict

import numpy as np
import torch
from fairseq.data import FairseqDataset
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fairseq_irony.data.folder import Lines, Split
from fairseq_irony.data.lessons import Lesson
from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.text import words
from fairseq_irony.text.settings import Settings
from fairseq_irony.text.windows import windows

Texts = Lines | Sequence[str]
_LONGEST = 64  # the most that a text counts towards --max-tokens
_MOST_MEASURED = 200_000  # lines; with more, measuring each would hold up the start for minutes
_FEW = 400  # lines or pairs
Length = Callable[[str], int]
Teach = Callable[..., list[Lesson]]  # `Lessons.of`, for training or for validation


class Line(NamedTuple):
    typed: str
    words: list[str]  # as the model sees them


class Pair(NamedTuple):
    source: Line
    rewrite: Line


class Item(NamedTuple):
    lines: list[Line]  # one of each style
    pairs: dict[int, Pair]  # by the style of the rewrite, for each direction that has pairs
    seed: int  # for the noise


class Batch(TypedDict):
    """What a criterion gets. fairseq needs it to be a dict."""

    size: int
    lessons: list[Lesson]  # by style
    texts: list[list[str]]  # by style, as typed
    # Two lists of (source, rewrite), by the style of the rewrite. A direction with no pairs has an empty one.
    pair_texts: list[list[tuple[str, str]]]


class _Pool:
    """Lines or pairs to draw from: for each item of an epoch, which one it gets."""

    def __init__(self, sizes: NDArray[np.int32], first: int = 0) -> None:
        self.sizes, self.first = sizes, first  # `first` is where the pool starts among the split's pairs

    def shuffle(self, rng: np.random.Generator, items: int) -> None:
        """Repeat or cut the pool to the number of items, and sort it by length, so that a batch has little padding."""
        repeated = np.resize(rng.permutation(len(self.sizes)), items)
        drawn = rng.permutation(repeated)
        is_tiny = len(self.sizes) < min(_FEW, items / 2)  # sorted, a batch would hold one line many times over
        self.order = drawn if is_tiny else drawn[np.argsort(self.sizes[drawn], kind="stable")]

    def drawn_for(self, item: int) -> int:
        return self.first + int(self.order[item])


def _sizes(lines: Lines, length: Length | None) -> NDArray[np.int32]:
    if not length or len(lines) > _MOST_MEASURED:
        return lines.sizes
    return np.array([length(lines[i]) for i in range(len(lines))], np.int32)


def _pair_pools(split: Split, directed: bool, length: Length | None) -> dict[int, _Pool]:
    """By the style to write. Unless the pairs are `directed`, one pool teaches both directions."""
    sizes = np.maximum(*(_sizes(side, length) for side in split.pairs))
    if directed:
        pools = {1: _Pool(sizes[: split.forward]), 0: _Pool(sizes[split.forward :], first=split.forward)}
    else:
        pools = dict.fromkeys((0, 1), _Pool(sizes))
    return {to: pool for to, pool in pools.items() if len(pool.sizes)}


class TrainingDataset(FairseqDataset):
    """An item is a line of each style and, if there are pairs, one for each direction: every update trains every loss.

    An epoch is one pass over the largest pool, or `most` items, and the smaller pools repeat. Each epoch draws new
    items. They stay words until they are batched, since each batch gets fresh noise.
    """

    def __init__(
        self,
        split: Split,
        settings: Settings,
        seed: int,
        directed_pairs: bool = False,
        most: int | None = None,
        length: Length | None = None,
        teach: Teach | None = None,
    ) -> None:
        """`length` counts a text's tokens, for a model whose own are not the data's. `teach` makes the lessons."""
        length = length and cache(length)  # the lines may be the sides of the pairs
        self.split, self.settings, self.seed, self.teach = split, settings, seed, teach
        self._line_pools = [_Pool(_sizes(lines, length)) for lines in split.lines]
        self._pair_pools = _pair_pools(split, directed_pairs, length)
        self._pools = [*self._line_pools, *dict.fromkeys(self._pair_pools.values())]  # each once
        self._length = min(max(len(pool.sizes) for pool in self._pools), most or sys.maxsize)
        self.set_epoch(0)
        longest = np.max([pool.sizes[pool.order] for pool in self._pools], axis=0)
        self.sizes = longest.clip(max=settings.max_words)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch
        rng = np.random.default_rng([self.seed, epoch])
        for pool in self._pools:
            pool.shuffle(rng, len(self))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Item:
        rng = Random(f"{self.seed} {self.epoch} {index}")
        lines = [
            self._window(texts[pool.drawn_for(index)], rng)
            for texts, pool in zip(self.split.lines, self._line_pools, strict=True)
        ]
        whole = cache(self._whole)  # both directions may have the same pair
        pairs = {}
        for to, pool in self._pair_pools.items():
            row = pool.drawn_for(index)
            pairs[to] = Pair(source=whole(self.split.pairs[1 - to][row]), rewrite=whole(self.split.pairs[to][row]))
        return Item(lines, pairs, rng.getrandbits(32))

    def collater(self, items: list[Item]) -> Batch | dict[str, Any]:
        if not items:
            return {}
        lines = [[item.lines[style] for item in items] for style in (0, 1)]
        pairs = [[item.pairs[to] for item in items if to in item.pairs] for to in (0, 1)]
        line_words = [[line.words for line in of_style] for of_style in lines]
        pair_words = [[(source.words, rewrite.words) for source, rewrite in direction] for direction in pairs]
        return Batch(
            size=len(items),
            lessons=self.teach(line_words, pair_words, [item.seed for item in items]) if self.teach else [],
            texts=[[line.typed for line in of_style] for of_style in lines],
            pair_texts=[[(source.typed, rewrite.typed) for source, rewrite in direction] for direction in pairs],
        )

    def num_tokens(self, index: int) -> int:
        return int(self.sizes[index])

    def _whole(self, text: str) -> Line:
        return Line(text, words.forms(words.split(text, self.settings.english)))

    def _window(self, text: str, rng: Random) -> Line:
        """A part of the line, chosen at random, that is short enough for the model."""
        line = words.split(text, self.settings.english)
        choices = list(windows(words.forms(line), self.settings.max_words))
        part = line[rng.choice(choices or [slice(0)])]
        return Line(text[part[0].start : part[-1].end] if part else "", words.forms(part))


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
