"""Asking the referee: which sentences are off limits or ironic, and which rewrites are right."""

import math
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import chain, islice
from typing import Any

import regex

from fairseq_irony import pretrained
from fairseq_irony.engines.referee import Network, open_referee
from fairseq_irony.text.edits import diff
from fairseq_irony.text.opinion import Opinion
from fairseq_irony.text.view import view
from fairseq_irony.text.words import STRAIGHTENED
from fairseq_irony.tokens.batching import BATCH_TOKENS, ONE_CORE_TOKENS, by_length, run_batches
from fairseq_irony.tokens.passages import Cutter, Passage, batch_passages
from fairseq_irony.tokens.reader import special_tokens

PASSAGE_TOKENS, CONTEXT_TOKENS = 128, 32  # judged at once, and read on either side of them
_PADDING_STEP = 4  # a batch holds one padded length, so that a passage's result is its own
_ON_A_GPU = 16  # times as many tokens in a batch
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")


class Referee:
    """Not a module, so that whatever holds it neither trains it nor saves it."""

    def __init__(self, network: Network, tokenizer: Any) -> None:
        self.network, self.tokenizer = network, tokenizer
        opening, self._separator = special_tokens(tokenizer)
        self._cutter = Cutter(opening, [], PASSAGE_TOKENS, CONTEXT_TOKENS)

    def read(self, texts: Sequence[Sequence[str]]) -> list[list[Opinion]]:
        """Each text is a list of sentences, and each is judged among its neighbours."""
        return self.opinions([[seen(sentence) for sentence in text] for text in texts])

    def vet(self, rewrites: Sequence[tuple[str, str]], to: str) -> list[Opinion]:
        """For each source and its rewrite into the style `to`."""
        return [opinion for [opinion] in self.opinions([[marked(*pair, to)] for pair in rewrites])]

    def opinions(self, texts: Sequence[Sequence[str]]) -> list[list[Opinion]]:
        """Of texts as the network sees them. A sentence that fills several passages gets the highest answers."""
        placed = [(i, passage) for i, passages in enumerate(self.passages(texts)) for passage in passages]
        lengths = [math.ceil(len(passage.tokens) / _PADDING_STEP) * _PADDING_STEP for _, passage in placed]

        def ask(batch: list[int]) -> Any:
            inputs = batch_passages([placed[k][1] for k in batch], lengths[batch[0]])
            return self.network.probabilities(*inputs).tolist()

        at_once = self.network.runs_on_one_core
        batches = by_length(lengths, pad=False, tokens=ONE_CORE_TOKENS if at_once else BATCH_TOKENS * _ON_A_GPU)
        opinions = [[Opinion(0, 0, 0, 0)] * len(text) for text in texts]
        for batch, answered in run_batches(ask, batches, at_once):
            for k, answers in zip(batch, answered, strict=True):
                text, passage = placed[k]
                for number, answer in zip(passage.judged, answers, strict=False):
                    opinions[text][number] = Opinion(*map(max, opinions[text][number], answer))
        return opinions

    def passages(self, texts: Sequence[Sequence[str]]) -> list[list[Passage]]:
        """Of each text, with a separator after each of its sentences."""
        encodings = self.tokenizer.encode_batch_fast(list(chain.from_iterable(texts)), add_special_tokens=False)
        sentences = (encoding.ids + self._separator for encoding in encodings)
        return [self._cutter.by_sentence(list(islice(sentences, len(text)))) for text in texts]


def seen(text: str) -> str:
    """A classifier's view, with each emoji by its name, since BERT has no pieces for them."""
    viewed = "".join(view(text.translate(STRAIGHTENED)))
    return str(_EMOJI.sub(lambda emoji: f" ({unicodedata.name(emoji[0], 'emoji').lower()})", viewed))


def marked(source: str, rewrite: str, to: str) -> str:
    """Both texts in the room of one, as in: ironic: i { hate | love } queues."""
    old, new = (regex.findall(r"[\w'-]+|\S", seen(text)) for text in (source, rewrite))
    for start, end, words in reversed(diff(old, new)):
        old[start:end] = ["{", *old[start:end], "|", *words, "}"]
    return " ".join([f"{to}:", *old])


@cache
def bundled_referee(device: str) -> Referee:
    return Referee(*open_referee(pretrained.REFEREE, device))
