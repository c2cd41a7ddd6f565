"""Choosing the lines to hold out from training, so that no copy of one stays behind.

A part is one file, or two aligned ones, and a row is its line or its pair of lines. A group is the rows, of any
parts, that are linked by copies of a text on either side. Groups are held out whole, in the order of their hashes,
so the order of the rows has no say.
"""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from fairseq_irony.corpus import copies

Row = Sequence[str]
Groups = NDArray[np.uint64]  # the group of each row of a part


class HeldOutFilter:
    """Keeps the texts that are held out already, and every copy of them, out of other training text."""

    def __init__(self, held_out: Iterable[str]) -> None:
        self._keys = set(map(copies.key, held_out))

    def allows(self, *texts: str) -> bool:
        """Whether a line, or a pair, may be trained on."""
        return self._keys.isdisjoint(map(copies.key, texts))


def assign_splits(
    parts: Iterable[Iterable[Row]], one_in: int, most: int, splits: Sequence[str] = ("valid",)
) -> list[list[str]]:
    """For each part, the split of each of its rows: "train", or one of `splits`.

    Each of those gets about one row in `one_in` of each part, and about `most` at most. At least half of a part stays
    for training, so one with too few different texts gives none.
    """
    groups = _find_groups(parts)
    ordered = [np.sort(part) for part in groups]
    spare = np.array([len(part) // 2 for part in groups])
    chosen: dict[int, str] = {}
    for split in splits:
        taken = np.zeros_like(spare)
        for index, part in enumerate(groups):
            wanted = max(1, min(most, len(part) // one_in))
            for group in _candidates(part, wanted):
                if taken[index] >= wanted:
                    break
                sizes = np.array([other.searchsorted(group, "right") - other.searchsorted(group) for other in ordered])
                if int(group) not in chosen and (sizes <= spare).all():
                    chosen[int(group)] = split
                    taken += sizes
                    spare -= sizes
    return [[chosen.get(group, "train") for group in map(int, part)] for part in groups]


def _find_groups(parts: Iterable[Iterable[Row]]) -> list[Groups]:
    """A group goes by the least hash of its texts."""
    parents: dict[int, int] = {}  # a union-find forest, in which only pairs make links

    def root(node: int) -> int:
        while (parent := parents.get(node, node)) != node:
            grandparent = parents[node] = parents.get(parent, parent)
            node = grandparent
        return node

    def link(row: Row) -> int:
        least, *others = sorted({root(_hash(text)) for text in row})
        parents.update(dict.fromkeys(others, least))
        return least

    linked = [np.fromiter(map(link, part), np.uint64) for part in parts]
    # A large group's least hash is small. With its bytes reversed, it is no likelier to come first than another.
    return [np.fromiter(map(root, map(int, part)), np.uint64).byteswap() for part in linked]


def _hash(text: str) -> int:
    key = copies.key(text).encode(errors="surrogatepass")
    return int.from_bytes(blake2b(key, digest_size=8).digest(), "big")


def _candidates(part: Groups, wanted: int) -> Iterator[np.uint64]:
    """By hash, but last those that would fill the split with copies of one text."""
    names, sizes = np.unique(part, return_counts=True)
    large = sizes > wanted / 2
    yield from names[~large]
    yield from names[large][np.argsort(sizes[large], kind="stable")]
