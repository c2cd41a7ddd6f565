"""A classifier as graphs. `tracing/classifier.py` makes them, and `tokens.reader.Judge` describes the methods."""

import json
from collections.abc import Sequence
from functools import partial

from fairseq_irony.engines.cache import Graphs
from fairseq_irony.engines.graph import Graph
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.passages import Passage, classifier_input
from fairseq_irony.tokens.reader import Reader, special_tokens, tokenized_by, tokenizer_from


class GraphClassifier:
    padding_matters = True
    runs_on_one_core = True

    def __init__(self, graphs: Graphs) -> None:
        about, tokenizer = json.loads(graphs["about.json"]), tokenizer_from(graphs["tokenizer.json"].decode())
        self.reader = Reader(partial(tokenized_by, tokenizer), *special_tokens(tokenizer), **about["reader"])
        self.labels: tuple[str, ...] = tuple(about["labels"])
        self.threshold: float = about["threshold"]
        self.classes = len(self.labels) or 1
        self._passages, self._texts = Graph(graphs["passages.onnx"]), Graph(graphs["texts.onnx"])

    def predict(self, passages: Sequence[Passage]) -> tuple[Array, Array | None]:
        logits = self._passages(classifier_input(passages))
        return logits["of_passages"], logits.get("of_sentences")

    def predict_texts(self, logits: Array, counts: Array) -> Array:
        return self._texts({"logits": logits, "counts": counts})["of_texts"]
