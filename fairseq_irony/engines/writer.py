"""A rewriter as graphs. `tracing/writer.py` makes them, and names their arrays."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from typing_extensions import Self

from fairseq_irony.engines.cache import Graphs
from fairseq_irony.engines.graph import Graph
from fairseq_irony.text.settings import Settings
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.notation import EditNotation, Flags, Notation, Words
from fairseq_irony.tokens.pieces import EOS, Pieces
from fairseq_irony.tokens.writer import Writer

# A batch holds one padded length. Padding moves the last digit of attention's sums, and 8 bits magnify that.
_LENGTH_STEP = 4


class GraphWriter(Writer):
    device = "cpu"
    runs_on_one_core = True

    def __init__(self, graphs: Graphs) -> None:
        about = json.loads(graphs["about.json"])
        saved: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in about["settings"].items()}
        self.settings = Settings(**saved)
        self.ends_to_keep = about["ends_to_keep"]
        self.vocabulary = Pieces()
        self.vocabulary.fill(about["pieces"], graphs["sentencepiece.model"], self.settings.max_words)
        notation = EditNotation if self.ends_to_keep else Notation
        self.notation = notation(self.vocabulary, self.settings.writable, _LENGTH_STEP)
        self._symbols = np.array(about["symbols"])
        self._graph = cache(lambda name: Graph(graphs[name]))  # most runs need only one direction's

    def begin(self, sources: Sequence[Words], to: int, protected: Flags) -> "GraphPrefixes":
        arrays = self.notation.source_arrays(sources, protected)
        arrays["prefix"] = np.full((len(sources), 1), EOS, np.int64)
        arrays |= self._graph(f"begin.{to}.onnx")(arrays)
        step = self._graph(f"step.{to}.onnx")
        return GraphPrefixes(
            step, self._symbols, {name: arrays[name] for name in (*step.inputs, "src_tokens", "lprobs")}
        )


@dataclass(frozen=True)
class GraphPrefixes:
    """`tokens.writer.Prefixes` describes the methods."""

    step: Graph
    symbols: Array  # of each column of the log-probabilities
    arrays: dict[str, Array]  # each with a row for each prefix

    @property
    def sources(self) -> Array:
        return self.arrays["src_tokens"]

    def advance(self, tokens: Sequence[int]) -> Self:
        arrays = self.arrays | {"prefix": np.column_stack([self.arrays["prefix"], tokens])}
        changed = {name.removeprefix("next "): rows for name, rows in self.step(arrays).items()}
        return replace(self, arrays=arrays | changed)

    def select(self, rows: list[int]) -> Self:
        if rows == list(range(len(self.sources))):
            return self
        return replace(self, arrays={name: array.take(rows, axis=0) for name, array in self.arrays.items()})

    def likeliest(self, count: int) -> tuple[Array, Array]:
        # A pass for each is faster than a partition, which is slow on rows that are mostly one masked value.
        lprobs = self.arrays["lprobs"].copy()
        rows, columns, best = np.arange(len(lprobs)), [], []
        for _ in range(min(count, lprobs.shape[1])):
            columns.append(lprobs.argmax(axis=1))
            best.append(lprobs[rows, columns[-1]])
            lprobs[rows, columns[-1]] = -np.inf
        return self.symbols[np.transpose(columns)], np.transpose(best)

    def end_lprobs(self) -> list[float]:
        return list(map(float, self.arrays["lprobs"][:, self.symbols == EOS][:, 0]))
