"""Section 3 of Zhu et al. the plain way: langdetect, ekphrasis and TextBlob on every tweet, then the filters."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from fairseq_irony.corpus import cleaning
from fairseq_irony.corpus.steps import Steps


def _ekphrasis() -> Any:
    """With wordsegment's counts, in place of those that it would download."""
    import wordsegment
    from ekphrasis.classes.preprocessor import TextPreProcessor
    from ekphrasis.classes.tokenizer import SocialTokenizer

    wordsegment.load()
    counts = {1: wordsegment.UNIGRAMS, 2: {pair.replace(" ", "_"): n for pair, n in wordsegment.BIGRAMS.items()}}
    with (
        patch("ekphrasis.classes.segmenter.read_stats", lambda _, order: counts[order]),
        patch("ekphrasis.classes.spellcorrect.read_stats", lambda _, order: counts[order]),
    ):
        return TextPreProcessor(
            normalize=["user", "money", "time", "percent", "number"],
            annotate={"elongated", "repeated"},
            unpack_hashtags=True,
            tokenizer=SocialTokenizer(lowercase=True).tokenize,
        )


def plain_chain(tweets: list[str], steps: Steps, classify: Callable[[list[str]], list[float]]) -> list[str | None]:
    """For each tweet, the step that drops it, or None. Nothing is cached, and no cheap filter runs first."""
    import langdetect
    from textblob import TextBlob

    langdetect.DetectorFactory.seed = 0
    processor = _ekphrasis()
    texts, lines, dropped, unfit = [], [], [], []
    for tweet in map(cleaning.unescaped, tweets):
        text = cleaning.without_urls(cleaning.without_label(cleaning.cut_trailing_hashtags(tweet)[0]))
        try:
            english = langdetect.detect(text) == "en"
        except langdetect.LangDetectException:
            english = False
        tokens = " ".join(processor.pre_process_doc(text)).replace(" ' ", "'").split()
        tokens = " ".join(
            steps.abbreviations.get(t, t) for t in tokens if t not in ("<elongated>", "<repeated>")
        ).split()
        words = [token for token in tokens if re.match(r"<?\w", token)]
        polar = [abs(TextBlob(word).polarity) >= steps.polarity for word in words]
        failed = {
            "retweets": cleaning.is_retweet(tweet),
            "length": not steps.min_words <= len(words) <= steps.max_words,
            "english": not english,
        }
        texts.append(text)
        lines.append([word for word in words if word[0].isalpha()])
        dropped.append(next((step for step, fails in failed.items() if fails), None))
        unfit.append("questions" if "?" in text else None if any(polar) else "polarity")

    counts = Counter(word for line, step in zip(lines, dropped, strict=True) if not step for word in line)
    for i, line in enumerate(lines):
        if not dropped[i] and sum(counts[word] < steps.rare_below for word in line) > steps.max_rare:
            dropped[i] = "rare"
    left = [i for i, step in enumerate(dropped) if not step]
    for i, probability in zip(left, classify([texts[i] for i in left]), strict=True):
        dropped[i] = None if probability >= steps.threshold else unfit[i]
    return dropped
