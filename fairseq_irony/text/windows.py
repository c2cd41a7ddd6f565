"""Cutting a long line into parts that a model can take."""

from collections.abc import Iterator, Sequence

from fairseq_irony.text.words import ends_sentence


def windows(forms: Sequence[str], size: int) -> Iterator[slice]:
    """Runs of at most `size` words that cover the line, each ending with a sentence where one does."""
    start = 0
    while len(forms) - start > size:
        end = next((i for i in range(start + size, start, -1) if ends_sentence(forms[i - 1])), start + size)
        yield slice(start, end)
        start = end
    if forms:
        yield slice(start, len(forms))
