"""Cutting a line into sentences, and into parts that a model can take."""

from collections.abc import Iterator, Sequence

from fairseq_irony.text.words import EMOJI, HASHTAG, URL, Word, ends_sentence, split

_ABBREVIATIONS = frozenset(["mr", "mrs", "ms", "dr", "st", "prof", "vs", "approx", "e.g", "i.e", "a.m", "p.m", "u.s"])
_TRAILERS = frozenset([EMOJI, HASHTAG, URL, ")", "]", '"', "”"])  # they belong to the sentence before them


def windows(forms: Sequence[str], size: int) -> Iterator[slice]:
    """Runs of at most `size` words that cover the line, each ending with a sentence where one does."""
    start = 0
    while len(forms) - start > size:
        end = next((i for i in range(start + size, start, -1) if ends_sentence(forms[i - 1])), start + size)
        yield slice(start, end)
        start = end
    if forms:
        yield slice(start, len(forms))


def sentences(text: str, words: Sequence[Word]) -> list[slice]:
    """Runs of `words` that cover the line, a sentence in each."""
    starts, ended = [0], False
    for i, word in enumerate(words):
        if ended and word.form not in _TRAILERS and not ends_sentence(word.form) and text[word.start] != "\n":
            starts.append(i)
            ended = False
        ended = ended or _is_last(text, words, i)
    return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(words)], strict=True) if start < end]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, in characters."""
    words = split(text)
    spans = ((words[run.start].start, words[run.stop - 1].end) for run in sentences(text, words))
    return [(start, start + len(text[start:end].rstrip())) for start, end in spans]  # a line break is a word


def _is_last(text: str, words: Sequence[Word], i: int) -> bool:
    word = words[i]
    capital_follows = i + 1 < len(words) and text[words[i + 1].start].isupper()
    if text[word.start] == "\n":  # with a list's mark, or before a capital: not where a long line was wrapped
        return word.end > word.start + 1 or capital_follows
    if word.form in ("..", "...", "…"):
        return capital_follows
    if word.form == "." and i:
        return text[words[i - 1].start : words[i - 1].end].lower() not in _ABBREVIATIONS
    return bool(i and ends_sentence(word.form))
