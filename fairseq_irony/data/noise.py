"""The denoising auto-encoder's noise (Zhu et al., section 4.1.1)."""

from collections.abc import Sequence
from random import Random


def word_noise(words: Sequence[str], rng: Random, delete: float, duplicate: float, swap: float) -> list[str]:
    """Each word is deleted, duplicated, swapped with the next one, or left alone."""
    slots: list[list[str]] = []
    swaps = []
    for i, word in enumerate(words):
        draw = rng.random()
        slots.append([] if draw < delete else [word, word] if draw < delete + duplicate else [word])
        if delete + duplicate <= draw < delete + duplicate + swap and i + 1 < len(words):
            swaps.append(i)
    for i in swaps:
        slots[i], slots[i + 1] = slots[i + 1], slots[i]
    return [word for slot in slots for word in slot]
