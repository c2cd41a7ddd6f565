"""Whether a line is English. langdetect decides, but only where two far faster tests disagree."""

from collections.abc import Sequence
from functools import cache
from typing import Any

_ENOUGH = 1000  # characters
_KNOWN_SHARE = 0.8
_FOREIGN_MARGIN = 8.0  # nats
# Common in English, and no common word of another language in Latin letters.
_PLAINLY_ENGLISH = frozenset(
    """
    about and are been but can can't day don't from get going good got had have how i'm it it's just know like love
    much my not now out really she that that's the their them there they think this time today up what when who why
    with would you you're your
    """.split()  # noqa: SIM905
)


def is_english(words: Sequence[str]) -> bool:
    plain = len(_PLAINLY_ENGLISH.intersection(words))
    if plain >= max(2, len(words) / 6):
        return True
    import py3langid  # most lines never need it, and it takes a moment to load
    from langdetect import LangDetectException

    text = " ".join(words)[:_ENOUGH]
    if py3langid.classify(text)[0] == "en":
        return True
    if not plain:  # both faster tests agree
        return False
    detector = _factory().create()
    detector.append(text)
    try:
        return bool(detector.detect() == "en")
    except LangDetectException:  # no letters
        return False


def is_foreign(words: Sequence[str], known: int) -> bool:
    """Whether there is good reason to take a line for another language. `known` of its words are common in English.

    A short English line often passes for Dutch or Danish, so language identification alone would not do.
    """
    if known >= _KNOWN_SHARE * len(words) or len(_PLAINLY_ENGLISH.intersection(words)) >= max(1, len(words) / 6):
        return False
    import py3langid

    ranked = dict(py3langid.rank(" ".join(words)[:_ENOUGH]))
    return bool(max(ranked.values()) - ranked["en"] > _FOREIGN_MARGIN)


@cache
def _factory() -> Any:
    from langdetect import PROFILES_DIRECTORY, DetectorFactory

    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)  # it samples n-grams, and would answer differently in each run
    return factory
