"""Noise that gives a sentence the other style's words, so that undoing it is a style change.

The paper's noise leaves a style word in place nine times in ten and never brings in the other
style's, so a model that is trained on it alone settles on copying.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random

from fairseq_irony.text.words import BLANK, PLACEHOLDERS

Run = tuple[str, ...]
Context = tuple[str | None, str | None]  # the neutral words on each side; None matches any

_EDGE = ""
_LONGEST_RUN = 6
_SMOOTHING = 2  # added to a word's count in the other style, so that rare words stay neutral
_DROP = 0.2


class StyleNoise:
    """A sentence is neutral words with a slot between any two, which holds typical words or nothing.

    The noise refills each slot as the other style fills it between the same neighbours. That
    replaces, drops and inserts words at the rates of the corpora, and knows no language.
    """

    def __init__(self, corpora: Sequence[Sequence[Sequence[str]]], ratio: float) -> None:
        counts = [Counter(chain.from_iterable(corpus)) for corpus in corpora]
        self.typical = [_typical(counts[style], counts[1 - style], ratio) for style in (0, 1)]
        self._by_case = [{word.casefold(): word for word in sorted(words)} for words in self.typical]
        self._fillers: list[dict[Context, list[Run]]] = [defaultdict(list), defaultdict(list)]
        self._runs: list[dict[Context, list[Run]]] = [defaultdict(list), defaultdict(list)]  # no empty ones
        for style, corpus in enumerate(corpora):
            for left, run, right in chain.from_iterable(self._slots(words, style) for words in corpus):
                if len(run) <= _LONGEST_RUN:
                    for context in (left, right), (left, None), (None, right), (None, None):
                        self._fillers[style][context].append(run)
                        if run:
                            self._runs[style][context].append(run)

    def __call__(self, words: Sequence[str], style: int, rng: Random) -> list[str]:
        """`words`, which are in `style`, made to look like the other style."""
        noisy: list[str] = []
        for left, run, right in self._slots(words, style):
            noisy += [*self._refill(left, run, right, 1 - style, rng), right]
        return noisy[:-1]

    def blanked(self, words: Sequence[str], style: int) -> list[str]:
        """`words`, with a blank for each run of those that are typical of `style`."""
        with_blanks: list[str] = []
        for _, run, right in self._slots(words, style):
            with_blanks += [BLANK, right] if run else [right]
        return with_blanks[:-1]

    def _slots(self, words: Sequence[str], style: int) -> Iterator[tuple[str, Run, str]]:
        left, start = _EDGE, 0
        for i, word in enumerate([*words, _EDGE]):
            if word not in self.typical[style]:
                yield left, tuple(words[start:i]), word
                left, start = word, i + 1

    def _refill(self, left: str, run: Run, right: str, style: int, rng: Random) -> Run:
        twins = tuple(self._by_case[style].get(word.casefold(), word) for word in run)
        if len(run) > _LONGEST_RUN or (run and all(a != b for a, b in zip(run, twins, strict=True))):
            return twins  # the styles spell these words in another case
        if seen := self._fillers[style].get((left, right)):
            return rng.choice(seen)
        if run and rng.random() < _DROP:
            return ()
        table = (self._runs if run else self._fillers)[style]
        sides = [table[context] for context in ((left, None), (None, right)) if context in table]
        # The rarer neighbour says more about the slot.
        return rng.choice(min(sides, key=len) if sides else table.get((None, None), [()]) if run else [()])


def _typical(ours: Counter[str], theirs: Counter[str], ratio: float) -> set[str]:
    scale = theirs.total() / max(ours.total(), 1)
    often = {word for word, count in ours.items() if count * scale >= ratio * (theirs[word] + _SMOOTHING * scale**0.5)}
    return often - set(PLACEHOLDERS)
