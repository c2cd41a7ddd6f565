"""The graphs of a rewriter or a classifier, and what they depend on."""

from collections.abc import Iterator
from typing import Any

from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.tracing.classifier import trace_classifier
from fairseq_irony.tracing.writer import trace_writer


def trace_model(task: Any, model: Any) -> dict[str, bytes]:
    return trace_writer(task, model) if isinstance(model, DualModel) else trace_classifier(task, model)


def identity(task: Any, model: Any) -> Iterator[bytes | memoryview]:
    """Two models that agree in all of this have the same graphs."""
    # No weight shows how many heads there are, or a classifier's way to read.
    heads = [getattr(module, "num_heads", 0) for module in model.modules()]
    yield repr((task.state_dict(), getattr(task, "threshold", None), heads, getattr(model, "cfg", None))).encode()
    for name, tensor in model.state_dict().items():
        yield name.encode()
        yield tensor.contiguous().numpy().data
