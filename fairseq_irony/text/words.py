"""The normaliser: the model's view of a text, for training and for use alike."""

from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

import regex

from fairseq_irony.text import names, verbatim

PLACEHOLDERS = URL, USER, HASHTAG, NUMBER, EMOJI, OTHER = (
    "<url>",
    "<user>",
    "<hashtag>",
    "<number>",
    "<emoji>",
    "<other>",
)
BLANK = "<blank>"  # in training only: words that were taken out, for the model to fill in
LONGEST_WORD = 40
APOSTROPHES = "’‘´`ʼ′"  # what people type for '
STRAIGHTENED = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))
_PROTECTED = frozenset(PLACEHOLDERS)

# Scripts that put no space between words. Each of their characters counts as a word.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_]--{UNSPACED}--[\ufe0f\u20e3]]"
_TAG = r"</?[A-Za-z][^<>\n]{0,200}+>"
_ADDRESS = r"""[^\s<>]*[^\s<>.,;:!?)"'”’]"""
_EMOJI = r"(?:(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X)++|[:;=]['-]?(?:[()]++|[DPp/|])(?!\w)"
_JOINER = rf"""
    ['{APOSTROPHES}@\u00ad\u200c\u200d-]      # don't, well-known, me@host
  | (?<=\d)[.,:/](?=\d)                       # 1,299.50, 6:45
  | \.(?=[A-Za-z0-9])                         # example.org, notes.ipynb
  | [.+](?=[\w.+-]{{1,64}}+@\w)               # first.last@host
"""
_TOKEN = regex.compile(
    rf"""
      [A-Za-z]++(?![^\ ])                     # most words, quickly
    | (?:[A-Za-z]{{3,8}}://|www\.){_ADDRESS}
    | {_TAG}(?:[^\s<>]{{1,200}}+{_TAG})? | &\#?\w{{2,8}};
    | @{_LETTER}++ | \#\w++
    | {_EMOJI}
    | \p{{Sc}}?{_LETTER}++(?:(?:{_JOINER}){_LETTER}++)*+(?:(?<=\.[a-z]{{2,4}})/{_ADDRESS}|(?<=\d)%)?
    | (\p{{P}})\1*+
    | [^\p{{Zs}}][\p{{M}}]*+                  # any other character; a tab or line break is one too
    """,
    regex.VERBOSE | regex.V1,
)
_KINDS = [
    (placeholder, regex.compile(pattern, regex.V1).match)
    for placeholder, pattern in [
        (OTHER, r"[<&]"),
        (USER, r"@\w"),
        (HASHTAG, r"#\w"),
        (EMOJI, _EMOJI),
        (URL, r".*?(?:://|\w@\w|\w\.\p{L})"),
        (NUMBER, r".*?\d"),
    ]
]
_is_word = regex.compile(rf"\p{{L}}[\p{{L}}\p{{M}}'{APOSTROPHES}\u00ad\u200c\u200d-]*|\p{{M}}+").fullmatch
_is_punctuation = regex.compile(r"([\p{P}--[@#%&*/\\_]])\1*", regex.V1).fullmatch
_is_latin = regex.compile(r"\p{Latin}").match
_LONG_RUN = regex.compile(r"(.)\1{3,}")
ends_sentence = regex.compile(r"[\p{Sentence_Terminal}…]").match


class Word(NamedTuple):
    """A word, a run of one punctuation mark, or a protected span such as a URL."""

    form: str  # what the model sees
    start: int  # text[start:end] is what was typed
    end: int
    protected: bool  # no rewrite may change it


def split(text: str, english: bool = False) -> list[Word]:
    """The words of `text`, in order. Only spaces lie between them, and only Markdown's marks in front.

    With `english`, forms are in lower case, and names, titles, quotations and other scripts are protected.
    """
    # fairseq-interactive strips each line, so outer whitespace must never reach a model.
    end = len(text.rstrip())
    done = verbatim.margin(text[:end])
    words = []
    for start, stop in verbatim.spans(text[done:end], quotations=english, offset=done):
        words += _tokens(text, done, start, english)
        inside = _tokens(text, start, stop, english)
        words += inside if len(inside) == 1 and inside[0].protected else [Word(OTHER, start, stop, True)]
        done = stop
    words += _tokens(text, done, end, english)
    return _protect_names(text, words) if english else words


def _tokens(text: str, start: int, end: int, english: bool) -> list[Word]:
    return [
        Word(form := _form(match[0][:200], english), match.start(), match.end(), form in _PROTECTED)
        for match in _TOKEN.finditer(text, start, end)
    ]


def forms(words: list[Word]) -> list[str]:
    return [word.form for word in words]


@lru_cache(maxsize=1 << 16)
def is_plain(form: str) -> bool:
    """Whether `form` is only letters and punctuation, which is all that a model may write."""
    return bool(form) and form == form.strip() and not any(word.protected for word in split(form))


def starts_sentence(text: str, words: list[Word], index: int) -> bool:
    """Whether no word with letters stands between words[index] and the last full stop or line break."""
    for word in reversed(words[max(0, index - 8) : index]):
        if ends_sentence(word.form) or word.form == ":" or text[word.start] == "\n":
            return True
        if word.form[0].isalpha() or word.form in (NUMBER, ","):
            return False
    return True


@lru_cache(maxsize=1 << 16)
def _form(typed: str, english: bool) -> str:
    if _is_punctuation(typed):
        return typed[:3].replace("’", "'")
    if not _is_word(typed):
        return next((placeholder for placeholder, matches in _KINDS if matches(typed)), OTHER)
    if len(typed) > LONGEST_WORD or (english and not _is_latin(typed)):
        return OTHER
    form: str = _LONG_RUN.sub(r"\1\1\1", normalize("NFC", typed)).translate(STRAIGHTENED)
    return form.lower() if english else form


def _protect_names(text: str, words: list[Word]) -> list[Word]:
    typed = [text[word.start : word.end] if word.form[0].isalpha() else word.form for word in words]
    opens = [word[0].isupper() and starts_sentence(text, words, i) for i, word in enumerate(typed)]
    for i in names.find_names(typed, opens):
        words[i] = words[i]._replace(protected=True)
    return words
