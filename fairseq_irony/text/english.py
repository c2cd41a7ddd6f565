"""Fitting lower-case edits into English text: letter case, apostrophes, and a or an."""

import re
from collections.abc import Sequence
from itertools import pairwise

from fairseq_irony.text.edits import Edit, merged
from fairseq_irony.text.names import is_common
from fairseq_irony.text.words import APOSTROPHES, EMOJI, HASHTAG, OTHER, URL, Word, ends_sentence, starts_sentence

_takes_an = re.compile(r"(?!uni(?!m|n|d)|us[eu]|uti|eu|one\b|once)[aeiou]|hour|honest|hono|heir").match
_apostrophe_in = re.compile(rf"\w([{APOSTROPHES}])\w|(’)").search
_NO_STOP_AFTER = (URL, EMOJI, HASHTAG)  # nobody types one there, and it could pass for a part of the link
_SPLIT_OFF = re.compile(r" (?=[.,!?]|n't|'[a-z])")


def detokenised(text: str) -> str:
    """Without the spaces that a tokenizer leaves, as in "it was n't bad ."."""
    return _SPLIT_OFF.sub("", text)


def fit(text: str, words: list[Word], edits: list[Edit]) -> list[Edit]:
    """The edits as they would be typed here, with any change that they force on a neighbour."""
    typed = [text[word.start : word.end] for word in words]
    shouted, casual = text.isupper() and len(text) > 1, text.islower()
    apostrophe = found[1] or found[2] if (found := _apostrophe_in(text)) else "'"
    fitted: list[Edit] = []
    neighbours: dict[int, str] = {}
    for start, end, forms in edits:
        following = [word.form for word in words[end : end + 1]]
        new = [_article(form, after) for form, after in zip(forms, [*forms[1:], *following, ""], strict=False)]
        if start and words[start - 1].form in ("a", "an") and not words[start - 1].protected:
            article = _article(words[start - 1].form, [*new, *following, ""][0])
            if article != words[start - 1].form:
                neighbours[start - 1] = typed[start - 1][0] + (article[1:].upper() if shouted else article[1:])

        if not casual:
            new = [word.capitalize() if word == "i" or word.startswith("i'") else word for word in new]
            earlier = [words[start - 1].form if start == end and start else "", *new]
            new = [word.capitalize() if ends_sentence(last) else word for last, word in zip(earlier, new, strict=False)]
        if start and words[start - 1].form in _NO_STOP_AFTER and new[:1] == ["."] and new[1:]:
            del new[0]
        old = "".join(typed[start:end])
        if shouted or (old.isupper() and sum(map(str.isalpha, old)) > 1):
            new = [word.upper() for word in new]
        elif start < len(words) and typed[start][0].isupper():
            opening = starts_sentence(text, words, start)
            if new and (opening or (old and not re.match(r"i\b", words[start].form))):
                new[0] = new[0].capitalize()
            if opening and following and not words[end].protected:
                if not new and typed[end].islower():
                    neighbours[end] = typed[end].capitalize()
                elif start == end and _loses_capital(typed[end], following[0]) and not ends_sentence(new[-1]):
                    neighbours[end] = typed[end].lower()
        fitted.append(Edit(start, end, tuple(word.replace("'", apostrophe) for word in new)))
    return merged(sorted(fitted + [Edit(i, i + 1, (word,)) for i, word in neighbours.items()]))


def is_fitting(words: Sequence[Word], edits: Sequence[Edit], to: str = "") -> bool:
    """Whether edits change a word and not marks alone, keep each question one, and break into no name or markup.

    A rewrite `to` ironic may add a rhetorical question, and one to literal may answer it.
    """
    old = [word.form for edit in edits for word in words[edit.start : edit.end]]
    new = [form for edit in edits for form in edit.words]
    more_questions = "".join(new).count("?") - "".join(old).count("?")
    return (
        any(form[0].isalpha() for form in old + new)
        and (not more_questions or to == ("ironic" if more_questions > 0 else "literal"))
        and not any(_breaks_in(words, edit) or _ends_twice(words, edit) for edit in edits)
    )


def _ends_twice(words: Sequence[Word], edit: Edit) -> bool:
    """Whether an edit puts a full stop or a comma in front of a question mark."""
    following = [word.form for word in words[edit.end : edit.end + 1]]
    return any(left in (".", ",") and right[0] == "?" for left, right in pairwise([*edit.words, *following]))


def _breaks_in(words: Sequence[Word], edit: Edit) -> bool:
    """Whether an edit parts New York, or leaves the stars of *this* apart from their word or around none."""
    if edit.start == edit.end and 0 < edit.start < len(words):
        left, right = words[edit.start - 1 : edit.start + 1]
        return all(word.protected and word.form[0].isalpha() for word in (left, right)) or _lean(left, right)
    return not edit.words and any(_lean(*pair) for pair in pairwise(words[max(0, edit.start - 1) : edit.end + 1]))


def _lean(left: Word, right: Word) -> bool:
    """Whether a symbol and a word are typed with no space between them."""
    pair = left.form, right.form
    return left.end == right.start and OTHER in pair and all(form == OTHER or form[0].isalpha() for form in pair)


def _loses_capital(typed: str, form: str) -> bool:
    """Whether a sentence's first word takes lower case behind a new opening."""
    return is_common(form) and (form == "a" or not typed.isupper()) and not re.match(r"i\b", form)


def _article(form: str, following: str) -> str:
    if form not in ("a", "an") or not following[:1].isalpha():
        return form
    return "an" if _takes_an(following) else "a"
