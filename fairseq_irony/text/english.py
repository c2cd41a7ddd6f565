"""Fitting lower-case edits into English text: letter case, apostrophes, and a or an."""

import re

from fairseq_irony.text.edits import Edit, merged
from fairseq_irony.text.words import Word, ends_sentence, starts_sentence

_takes_an = re.compile(r"(?!uni(?!m|n|d)|us[eu]|uti|eu|one\b|once)[aeiou]|hour|honest|hono|heir").match
# Words that are never names, so they can lose their capital when they no longer start a sentence.
_is_common = re.compile(
    r"(an?|the|this|that|these|those|it|my|our|your|his|her|their|we|you|s?he|they|there|when|if|after|all|no|just"
    r"|(some|every|no)(one|body|thing)?|another|people|\w{3,}ing|\w{3,}ed)('.*)?"
).fullmatch
_SPLIT_OFF = re.compile(r" (?=[.,!?]|n't|'[a-z])")


def detokenised(text: str) -> str:
    """Without the spaces that a tokenizer leaves, as in "it was n't bad ."."""
    return _SPLIT_OFF.sub("", text)


def fit(text: str, words: list[Word], edits: list[Edit]) -> list[Edit]:
    """The edits as they would be typed here, with any change that they force on a neighbour."""
    typed = [text[word.start : word.end] for word in words]
    shouted, casual, curly = text.isupper() and len(text) > 1, text.islower(), "’" in text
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
        old = "".join(typed[start:end])
        if shouted or (old.isupper() and sum(map(str.isalpha, old)) > 1):
            new = [word.upper() for word in new]
        elif start < len(words) and typed[start][0].isupper():
            opening = starts_sentence(words, start)
            if new and (opening or (old and not re.match(r"i\b", words[start].form))):
                new[0] = new[0].capitalize()
            if opening and following and not words[end].protected:
                if not new and typed[end].islower():
                    neighbours[end] = typed[end].capitalize()
                elif start == end and _is_common(following[0]) and not ends_sentence(new[-1]):
                    neighbours[end] = typed[end].lower()
        fitted.append(Edit(start, end, tuple(word.replace("'", "’") if curly else word for word in new)))
    return merged(sorted(fitted + [Edit(i, i + 1, (word,)) for i, word in neighbours.items()]))


def _article(form: str, following: str) -> str:
    if form not in ("a", "an") or not following[:1].isalpha():
        return form
    return "an" if _takes_an(following) else "a"
