"""What a run has to learn from, in the numbers that its plan depends on."""

from dataclasses import dataclass
from itertools import chain
from statistics import fmean

from fairseq_irony.data.folder import DataFolder
from fairseq_irony.text import words
from fairseq_irony.text.language import is_english

_SAMPLE = 500  # lines of each style
_ENOUGH_PAIRS = 400  # with fewer, any unpaired text is learned from as well
_MOSTLY = 0.8


@dataclass(frozen=True)
class Material:
    pairs: int
    unpaired: int  # lines of the style that has fewer; 0 if one has none
    validates_on_pairs: bool
    sample: list[list[str]]  # the words of some lines

    @classmethod
    def of(cls, corpus: DataFolder) -> "Material":
        train = corpus.split("train")
        sides = zip(train.lines, train.pairs, strict=True)
        return cls(
            pairs=len(train.pairs[0]),
            unpaired=min(0 if lines.files == side.files else len(lines) for lines, side in sides),
            validates_on_pairs=len(corpus.split("valid").pairs[0]) > 0,
            sample=[words.forms(words.split(text)) for lines in train.lines for text in lines.spread(_SAMPLE)],
        )

    @property
    def pairs_suffice(self) -> bool:
        return self.pairs > 0 and (not self.unpaired or (self.validates_on_pairs and self.pairs >= _ENOUGH_PAIRS))

    @property
    def lines(self) -> int:
        """Of each style, in one pass over what is learned from."""
        return self.pairs if self.pairs_suffice else self.unpaired or len(self.sample) // 2

    @property
    def words_in_a_line(self) -> float:
        return max(1.0, fmean(map(len, self.sample)))

    @property
    def is_english(self) -> bool:
        # Ten lines at a time, since one may be too short to tell.
        lowered = [[word.lower() for word in line if word[0].isalpha()] for line in self.sample]
        passages = [list(chain.from_iterable(lowered[i : i + 10])) for i in range(0, len(lowered), 10)]
        return fmean(map(is_english, passages)) >= _MOSTLY

    def share_spelled_by(self, letters: str) -> float:
        """The share of the words that have no other letter."""
        used = [set(filter(str.isalpha, word)) for line in self.sample for word in line if word[0].isalpha()]
        return fmean(its.issubset(letters) for its in used) if used else 0.0
