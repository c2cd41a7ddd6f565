"""Whether a line is English. langdetect decides, but only where the far faster py3langid has doubts."""

from functools import cache
from typing import Any

import py3langid
from langdetect import PROFILES_DIRECTORY, DetectorFactory, LangDetectException

_ENOUGH = 1000  # characters


def is_english(text: str) -> bool:
    if py3langid.classify(text[:_ENOUGH])[0] == "en":
        return True
    detector = _factory().create()
    detector.append(text[:_ENOUGH])
    try:
        return bool(detector.detect() == "en")
    except LangDetectException:  # no letters
        return False


@cache
def _factory() -> Any:
    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)  # it samples n-grams, and would answer differently in each run
    return factory
