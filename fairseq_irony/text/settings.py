"""What a rewriter knows about its two styles. A checkpoint stores it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from fairseq_irony.errors import InputError

IRONY = ("literal", "ironic")
RULES = ("auto", "english", "none")
_MOST_WORDS = 100_000  # the vocabulary has two symbols for each word of a window


@dataclass(frozen=True)
class Settings:
    styles: tuple[str, str]
    english: bool  # the lower-cased view, protected names, and the rules of text.english
    max_words: int = 64  # a longer line is rewritten in windows
    keep_thresholds: tuple[float, float] = (0.5, 0.5)  # by target style: the P(no edit) above which a line stays
    writable: str = ""  # if any, the only words that a rewrite may bring in, between spaces
    search_margin: float = 3.0  # nats behind the best hypothesis at which the search drops one
    refereed: bool = False  # the referee chooses the sentences to rewrite, and vets the rewrites
    taste: str = ""  # where the referee has no say, since the user's pairs have decided: see text.taste
    round_trip: bool = False  # whether close rewrites are ranked by how likely each is to be turned back

    @property
    def guarded(self) -> bool:
        """Whether off-limits lines stay. Irony turns a line's meaning round; other styles may edit anything."""
        return set(self.styles) == set(IRONY)

    def style_index(self, name: str | None) -> int:
        """0 or 1. No name means the second style."""
        if name is None:
            return 1
        if name not in self.styles:
            raise InputError(f"unknown style {name!r}: this model writes {self.styles[0]!r} and {self.styles[1]!r}")
        return self.styles.index(name)

    def __post_init__(self) -> None:
        if not 1 <= self.max_words <= _MOST_WORDS:
            raise InputError(f"--max-words is from 1 to {_MOST_WORDS:,}, not {self.max_words}")
        if any(map(math.isnan, [*self.keep_thresholds, self.search_margin])):
            raise InputError("--keep-thresholds and --search-margin are numbers, not nan")


def parse_styles(names: str) -> tuple[str, str]:
    styles = [name.strip() for name in names.split(",")]
    if len(styles) != 2 or styles[0] == styles[1] or not all(re.fullmatch(r"[\w-]+", name) for name in styles):
        raise InputError(f"--styles takes two different names, as in formal,informal, not {names!r}")
    return styles[0], styles[1]


def uses_english(rules: str, styles: Sequence[str]) -> bool:
    """Resolve --text-rules: `auto` gives the English rules to literal and ironic alone."""
    if rules not in RULES:
        raise InputError(f"--text-rules is one of {', '.join(RULES)}, not {rules!r}")
    return set(styles) == set(IRONY) if rules == "auto" else rules == "english"
