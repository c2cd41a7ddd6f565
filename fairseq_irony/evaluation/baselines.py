"""Systems that understand nothing, and that every real one must beat."""

from collections import Counter
from collections.abc import Iterable, Sequence

from fairseq_irony.evaluation.cases import APPEND, COPY, SWAP, Cases
from fairseq_irony.evaluation.word_swap import word_swap
from fairseq_irony.text import words
from fairseq_irony.text.settings import IRONY

_COUNT = 3
_KNOWN = {"ironic": "love great thanks", "literal": "hate not sad"}


def baselines(cases: Cases, appended: dict[str, str]) -> dict[str, list[str]]:
    pairs = list(zip(cases.sources, cases.styles, strict=True))
    found = {COPY: cases.sources, APPEND: [f"{source.rstrip()} {appended[style]}" for source, style in pairs]}
    if set(cases.styles) <= set(IRONY):
        found[SWAP] = [word_swap(source, style) for source, style in pairs]
    return found


def typical_words(cases: Cases, outputs: Sequence[Sequence[str]]) -> dict[str, str]:
    """For each style, the words that the references, or else the systems, most often bring in."""
    rewrites = cases.line_references if cases.references else list(map(list, zip(*outputs, strict=True)))
    found = {}
    for style in sorted(set(cases.styles)):
        rows = [i for i, asked in enumerate(cases.styles) if asked == style]
        pairs = [(cases.sources[i], rewrite) for i in rows for rewrite in rewrites[i]]
        before = _counts(source for source, _ in pairs)
        after = _counts(rewrite for _, rewrite in pairs)
        # A word that the sources are full of is no mark of the other style, however often it is added.
        gain = {word: count / (before[word] + 5 * len(pairs) / len(rows)) for word, count in sorted(after.items())}
        new = [word for word in sorted(gain, key=lambda word: -gain[word]) if after[word] > before[word]]
        found[style] = _KNOWN.get(style) or " ".join(new[:_COUNT]) or style
    return found


def _counts(lines: Iterable[str]) -> Counter[str]:
    return Counter(word.form for line in lines for word in words.split(line) if word.form.isalpha())
