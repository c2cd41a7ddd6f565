"""A rewriter's graphs: for each target style, the two halves of `TorchPrefixes`.

begin   the source's arrays in; out come the encoder's output, the decoder's state, and the first `lprobs`
step    those and the `prefix` in; out come the next `lprobs`, and each array that grew, as "next NAME"
"""

import json
from dataclasses import asdict
from typing import Any

import torch

from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.models.prefixes import TorchPrefixes
from fairseq_irony.tokens.pieces import EOS
from fairseq_irony.tracing.integers import in_eight_bits
from fairseq_irony.tracing.trace import Tensors, trace

_SOURCES = [["a", "b", "c"], ["d", "e"]]


def trace_writer(task: Any, model: DualModel) -> dict[str, bytes]:
    model.speed_up()
    about = {
        "settings": asdict(task.settings),
        "ends_to_keep": model.ends_to_keep,
        "pieces": model.vocabulary.pieces,
        "symbols": model.decoder.symbols.tolist(),
    }
    graphs = {"about.json": json.dumps(about).encode(), "sentencepiece.model": model.vocabulary.sentencepiece_model}
    for to in (0, 1):
        graphs[f"begin.{to}.onnx"], graphs[f"step.{to}.onnx"] = _trace_direction(model, to)
    return graphs


def _trace_direction(model: DualModel, to: int) -> tuple[bytes, bytes]:
    def start(source: Tensors) -> TorchPrefixes:
        return TorchPrefixes.begin(model.decoder, model.encoder(**source, source_style=1 - to, target_style=to))

    source = {name: torch.from_numpy(rows) for name, rows in model.notation.source_arrays(_SOURCES).items()}
    with torch.no_grad():
        first = start(source)
        second = first.advance([EOS] * len(_SOURCES))
    before, after = _arrays(first), _arrays(second)
    growing = [name for name in before if before[name].shape != after[name].shape]

    def step(arrays: Tensors) -> Tensors:
        prefix = arrays["prefix"]
        advanced = _with_arrays(first, arrays, prefix[:, :-1]).advance(prefix[:, -1])
        return {"lprobs": advanced.lprobs} | {f"next {name}": _arrays(advanced)[name] for name in growing}

    example = after | {"prefix": second.advance([EOS] * len(_SOURCES)).prefix}
    # Keys and values are (B, heads, length, C / heads).
    free_axes = {name: [0, 2] for name, tensor in example.items() if tensor.dim() == 4}
    step_graph = trace(model, step, example, free_axes)
    needed = [value.name for value in step_graph.graph.input if value.name not in (*source, "prefix")]

    def begin(source: Tensors) -> Tensors:
        begun = start(source)
        return {"lprobs": begun.lprobs} | {name: _arrays(begun)[name] for name in needed}

    return in_eight_bits(trace(model, begin, source, {})), in_eight_bits(step_graph)


def _arrays(prefixes: TorchPrefixes) -> Tensors:
    """The encoder's output and the decoder's state, by name."""
    arrays = dict(prefixes.encoder_out)
    for number, saved in enumerate(prefixes.state.values()):
        arrays |= {f"{name} {number}": value for name, value in saved.items()}
    del arrays["padding"]  # it is in the state too, and one tensor cannot have two names in a graph
    return {name: value for name, value in arrays.items() if torch.is_tensor(value)}


def _with_arrays(like: TorchPrefixes, arrays: Tensors, prefix: torch.Tensor) -> TorchPrefixes:
    """The reverse."""
    encoder_out = {name: arrays.get(name, value) for name, value in like.encoder_out.items()}
    encoder_out["padding"] = arrays["src_tokens"] == like.decoder.dictionary.pad()
    state = {
        attention: {name: arrays.get(f"{name} {number}") for name in saved}
        for number, (attention, saved) in enumerate(like.state.items())
    }
    return TorchPrefixes(like.decoder, encoder_out, prefix, state, like.lprobs)
