"""How a classifier reads texts: its view of them, in tokens, cut into passages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, zip_longest
from typing import Any, Protocol

from fairseq_irony.text.view import view
from fairseq_irony.text.windows import sentence_spans
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.passages import Cutter, Passage, Tokens

Views = list[list[str]]


@dataclass(frozen=True)
class Reader:
    tokenize: Callable[[Views], list[Tokens]]
    opening: Tokens  # the special tokens around each passage
    closing: Tokens
    window: int  # the most tokens in a passage, with those
    keep_case: bool
    by_sentence: bool = False  # whether each sentence is judged too

    def passages(self, texts: Sequence[str], starts: Sequence[Sequence[int]] = ()) -> list[list[Passage]]:
        """Each text's tokens, in parts that the model can take. `starts` may say where its sentences start."""
        room = self.window - len(self.opening) - len(self.closing)
        if not self.by_sentence:
            cutter = Cutter(self.opening, self.closing, room)
            return [cutter.evenly(tokens) for tokens in self.tokenize([view(text, self.keep_case) for text in texts])]
        views = [
            sentence_views(text, given or [start for start, _ in sentence_spans(text)], self.keep_case)
            for text, given in zip_longest(texts, starts)
        ]
        tokens = iter(self.tokenize(list(chain.from_iterable(views))))
        cutter = Cutter(self.opening, self.closing, size=room - 2 * (room // 8), context=room // 8)
        return [cutter.by_sentence(list(islice(tokens, len(sentences)))) for sentences in views]


class Judge(Protocol):
    """What prediction asks of a classifier, whichever engine runs it. K is its number of classes, or 1 for a score."""

    reader: Reader
    padding_matters: bool  # it moves the last digit of attention's sums, which a short number format magnifies
    runs_on_one_core: bool  # so that several batches should run at once

    @property
    def classes(self) -> int:
        """K."""

    def predict(self, passages: Sequence[Passage]) -> tuple[Array, Array | None]:
        """The logits of each passage, (B, K), and if it reads by sentence, those of each judged sentence, (N, K)."""

    def predict_texts(self, logits: Array, counts: Array) -> Array:
        """Each text's logits from its passages'. `counts` says how many rows of `logits` each text has."""


def tokenized_by(tokenizer: Any, views: Views) -> list[Tokens]:
    """`tokenizer` is a `tokenizers.Tokenizer`."""
    texts = ["".join(words) for words in views]
    return [encoding.ids for encoding in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]


def special_tokens(tokenizer: Any) -> tuple[Tokens, Tokens]:
    """Those that stand before a text, and those after it."""
    sample = tokenizer.encode("a")
    text = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
    return sample.ids[: text[0]], sample.ids[text[-1] + 1 :]


def tokenizer_from(saved: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(saved)
    tokenizer.encode_special_tokens = True  # a typed [SEP] is text
    return tokenizer


def sentence_views(text: str, starts: Sequence[int], keep_case: bool) -> Views:
    """The view of each sentence, given where each starts. Together they make the view of the whole text."""
    views = []
    for start, end in pairwise([0, *starts[1:], len(text)]):
        words = view(text[start:end], keep_case)
        if words and start and text[start - 1].isspace():
            words[0] = f" {words[0]}"
        views.append(words)
    return views
