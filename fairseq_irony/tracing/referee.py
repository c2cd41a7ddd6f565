"""The referee's graph."""

from typing import Any

import torch

from fairseq_irony.models.referee import RefereeNetwork
from fairseq_irony.tracing.integers import in_eight_bits
from fairseq_irony.tracing.trace import Tensors, trace


def trace_referee(network: RefereeNetwork, tokenizer: Any) -> dict[str, bytes]:
    def answer(inputs: Tensors) -> Tensors:
        return {"probabilities": network(**inputs).sigmoid()}

    example = {"tokens": torch.tensor([[5, 6, 7]] * 2), "sentences": torch.tensor([[0, 0, 1]] * 2)}
    graph = in_eight_bits(trace(network, answer, example, {}))
    return {"referee.onnx": graph, "tokenizer.json": tokenizer.to_str().encode()}
