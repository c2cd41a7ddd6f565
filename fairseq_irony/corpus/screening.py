"""The steps that need only one line, run over all cores."""

import multiprocessing
import os
import re
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from fairseq_irony.corpus import cleaning, copies
from fairseq_irony.corpus.steps import Steps
from fairseq_irony.io.dumps import Tweet
from fairseq_irony.text import words

_CHUNK = 500  # lines
_is_other_word = re.compile(r"\d|[<#@$€£_]\w").match


class Line(NamedTuple):
    where: str
    text: str  # as typed, once cleaned
    dropped_by: str | None = None
    ironic: bool | None = None
    normalised: str = ""
    keys: frozenset[int] = frozenset()  # two lines that share one are copies
    unfit_if_literal: str | None = None  # the step that would drop it then


class Screen:
    def __init__(self, steps: Steps, polar: frozenset[str]) -> None:
        # Imported here, so that their tables take up the workers' memory and are gone when the classifier loads.
        from fairseq_irony.corpus.paper_form import PaperForm
        from fairseq_irony.text.language import is_english

        self.steps, self.polar, self.paper_form, self.is_english = steps, polar, PaperForm(steps), is_english

    def __call__(self, tweet: Tweet, keys_only: bool = False) -> Line:
        steps = self.steps
        text = raw = cleaning.unescaped(tweet.text)
        if steps.runs("retweets") and cleaning.is_retweet(text) and not keys_only:
            return Line(tweet.where, raw, "retweets")
        sentence, trailing = cleaning.cut_trailing_hashtags(text)
        tagged = steps.runs("hashtag-labels") and cleaning.is_tagged_ironic(sentence, trailing)
        if steps.runs("trailing-hashtags"):
            text = cleaning.without_label(sentence)
        if steps.runs("urls"):
            text = cleaning.without_urls(text)

        line = words.split(text)
        tokens = self.paper_form(text, line)
        plain = [token for token in tokens if token[0].isalpha()]
        if keys_only:
            return Line(tweet.where, text, keys=_keys(text, line, plain))
        length = len(plain) + sum(bool(_is_other_word(token)) for token in tokens if not token[0].isalpha())
        if not text or (steps.runs("length") and not steps.min_words <= length <= steps.max_words):
            return Line(tweet.where, raw, "length")
        if steps.runs("english") and not self.is_english(plain):
            return Line(tweet.where, raw, "english")
        ironic = True if tagged and tweet.ironic is None else tweet.ironic
        unfit = None if ironic else self._unfit_if_literal(tokens, plain)
        return Line(tweet.where, text, None, ironic, " ".join(tokens), _keys(text, line, plain), unfit)

    def _unfit_if_literal(self, tokens: list[str], plain: list[str]) -> str | None:
        """A literal line can be made ironic only if it states a feeling."""
        if self.steps.runs("questions") and is_question(tokens):
            return "questions"
        if self.steps.runs("polarity") and self.polar.isdisjoint(map(str.lower, plain)):
            return "polarity"
        return None


def is_question(tokens: list[str]) -> bool:
    return any(token[0] in "?¿？" for token in tokens)


def polar_words(least: float) -> frozenset[str]:
    """The words that TextBlob finds at least this positive or negative."""
    from textblob import TextBlob
    from textblob.en import sentiment

    return frozenset(word for word in sentiment if abs(TextBlob(word).polarity) >= least)


def screen(tweets: Iterable[Tweet], steps: Steps, workers: int, keys_only: bool = False) -> Iterator[Line]:
    """The lines in their order. Only a few chunks are in flight, so memory does not grow with the input."""
    tweets = iter(tweets)
    pending: deque[Future[list[Line]]] = deque()
    # TextBlob brings in over 100 MB of libraries, so it gets a process of its own for the one question.
    with ProcessPoolExecutor(1, initializer=_follow_parent) as pool:
        polar = frozenset[str]() if keys_only else pool.submit(polar_words, steps.polarity).result()
    with ProcessPoolExecutor(workers, initializer=_follow_parent) as pool:
        while chunk := list(islice(tweets, _CHUNK)):
            pending.append(pool.submit(_screen_chunk, chunk, steps, polar, keys_only))
            if len(pending) > 2 * workers:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()


def _follow_parent() -> None:
    """The parent alone answers Ctrl-C. If it is killed, a worker must not wait for work for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


_screen_for = cache(Screen)


def _screen_chunk(chunk: list[Tweet], steps: Steps, polar: frozenset[str], keys_only: bool) -> list[Line]:
    screen_one = _screen_for(steps, polar)
    return [screen_one(tweet, keys_only) for tweet in chunk]


def _keys(text: str, line: list[words.Word], plain: list[str]) -> frozenset[int]:
    """As typed, a copy may differ in its hashtags, and once normalised, in its spelling."""
    keys = {copies.key(text, line), copies.letters(plain) or text}
    return frozenset(int.from_bytes(blake2b(key.encode(), digest_size=8).digest()) for key in keys)
