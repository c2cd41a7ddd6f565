"""Telling names and titles from ordinary English words, by their capitals."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

_LINKS = frozenset(["a", "and", "for", "in", "of", "on", "the", "to", "with"])  # Gone with the Wind
# Common words that are more often names where they start a sentence.
_ALSO_NAMES = frozenset(
    """
    apple bill chase chrome delta discord drew excel frank grace grant jack mark max nick outlook pat ray rob rose
    slack steam sue target teams united windows word zoom
    """.split()  # noqa: SIM905
)
_is_inflected = re.compile(r"\w{3,}(ing|ed|ly)|\w+n't").fullmatch
_is_date = re.compile(r"((mon|tues|wednes|thurs|fri|satur|sun)days?|christmas|january|december)('s)?").fullmatch
_is_function_word = re.compile(
    r"(an?|the|this|that|these|those|my|our|your|his|her|their|i|we|you|s?he|it|they|so|and|but|if|when|why|is|did"
    r"|at|in|on|oh|hey|hi|dear|thanks)('.*)?"
).fullmatch


def is_common(form: str) -> bool:
    """Whether a word is written in lower case inside a sentence, where a name would keep its capital."""
    stem = re.split("['-]", form)[0]
    return stem not in _ALSO_NAMES and (stem in _common_words() or bool(_is_inflected(form)))


def find_names(typed: Sequence[str], opens: Sequence[bool]) -> Iterator[int]:
    """The places of the words that belong to a name or a title. `opens` says which capitals start a sentence."""
    lettered = [word for word in typed if word[0].isalpha()]
    lower = [word for word in lettered if word.islower()]
    title_case = all(len(word) <= 3 for word in lower) and len(lower) * 3 <= len(lettered)

    last = None  # the place of the last capitalised word
    for i, word in enumerate(typed):
        if not word[0].isalpha() or word.islower() or word.isupper() or re.match(r"I\W", word):
            continue
        if not word[1:].islower():  # McFlurry
            yield i
        if title_case:  # In Such A Line A Capital Tells Nothing
            continue
        if not opens[i]:
            yield i
            if last is not None and _are_one_title(typed[last : i + 1], opens[last]):
                yield from range(last, i)
        last = i


def _are_one_title(words: Sequence[str], opens_sentence: bool) -> bool:
    """`words` runs from one capitalised word to the next."""
    first, *between, last = (word.lower() for word in words)
    if not opens_sentence:
        return len(between) <= 2 and _LINKS.issuperset(between)
    # The first capital would be there anyway: Love Island and Lord of War, but not Stuck in Leeds or Awful Monday.
    linked = between in ([], ["of"], ["of", "the"], ["and"])
    return linked and not _is_function_word(first) and not _is_date(last)


@cache
def _common_words() -> frozenset[str]:
    """examples/irony/make_common_words.py writes the list."""
    return frozenset(Path(__file__).with_name("common_words.txt").read_text("utf-8").split())
