"""The referee's network: a graph on a CPU, and in torch elsewhere."""

from pathlib import Path
from typing import Any, Protocol

from fairseq_irony import compat
from fairseq_irony.engines import cache
from fairseq_irony.engines.graph import Graph
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.reader import tokenizer_from


class Network(Protocol):
    runs_on_one_core: bool  # so that several batches should run at once

    def probabilities(self, tokens: Array, sentences: Array) -> Array:
        """(B, S, 4): each sentence's `Opinion`. The arguments are `batch_passages`'."""


class GraphNetwork:
    runs_on_one_core = True

    def __init__(self, serialised: bytes) -> None:
        self._graph = Graph(serialised)

    def probabilities(self, tokens: Array, sentences: Array) -> Array:
        return self._graph({"tokens": tokens, "sentences": sentences})["probabilities"]


def open_referee(path: Path, device: str) -> tuple[Network, Any]:
    """The network, and its `tokenizers.Tokenizer`."""
    if device != "cpu":
        return _in_torch(path, device)
    key = cache.key_of_file(path, "referee")
    if not (graphs := cache.find(key)):
        network, tokenizer = _in_torch(path, device)
        from fairseq_irony.tracing.referee import trace_referee

        cache.keep(key, graphs := trace_referee(network, tokenizer))
    return GraphNetwork(graphs["referee.onnx"]), tokenizer_from(graphs["tokenizer.json"].decode())


def _in_torch(path: Path, device: str) -> tuple[Any, Any]:
    compat.register()  # which imports fairseq quietly
    from fairseq_irony.models.referee import load_referee

    network, tokenizer = load_referee(path)
    return network.to(device), tokenizer
