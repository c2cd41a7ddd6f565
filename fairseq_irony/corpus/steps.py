"""The steps of `prepare` (Zhu et al., section 3), and the numbers that tune them."""

from dataclasses import dataclass, field

from fairseq_irony.errors import InputError

# In the order that they run, which is the cheapest first. Each says what it drops.
UNREADABLE = "unreadable"
FILTERS = {
    "retweets": "a retweet",
    "length": "too few or too many words",
    "english": "not English",
    "excluded": "in an --exclude file",
    "duplicates": "a copy of an earlier line",
    "rare": "too many rare words",
    "questions": "literal, and a question",
    "polarity": "literal, with no strongly polar word",
}
CHANGES = (
    "hashtag-labels",  # take #sarcasm, or a trailing #irony or #not, as the author's own label
    "trailing-hashtags",
    "urls",
    # These make the paper's normalised form, which the filters judge.
    "mentions",
    "inner-hashtags",
    "elongated",
    "repeated",
    "capitals",
    "numbers",
    "abbreviations",
)


@dataclass(frozen=True)
class Steps:
    skip: frozenset[str] = frozenset()
    min_words: int = 10
    max_words: int = 40
    rare_below: int = 3  # a word that the corpus has fewer times is rare
    max_rare: int = 2
    polarity: float = 0.5  # TextBlob's, from 0 to 1. The paper's "more than 0.5" would miss love, sad and fun.
    threshold: float = 0.5  # the P(ironic) from which a line is ironic
    normalised: bool = False  # write the paper's form, not the line as it was typed
    abbreviations: dict[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if unknown := sorted(self.skip - {*FILTERS, *CHANGES}):
            raise InputError(f"unknown step {unknown[0]!r}: choose from {', '.join([*FILTERS, *CHANGES])}")
        if self.min_words > self.max_words:
            raise InputError(f"--min-words {self.min_words} is more than --max-words {self.max_words}")

    def runs(self, step: str) -> bool:
        return step not in self.skip
