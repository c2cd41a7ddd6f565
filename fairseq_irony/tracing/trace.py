"""One function of tensors as an ONNX graph."""

import io
import warnings
from collections.abc import Callable, Mapping
from threading import Lock

import onnx
import torch
from torch import Tensor, nn

Tensors = dict[str, Tensor]
OPSET = 18
_exporting = Lock()  # the exporter keeps its state in globals


class _Traced(nn.Module):
    def __init__(self, module: nn.Module, function: Callable[[Tensors], Tensors], names: list[str]) -> None:
        super().__init__()
        self.module, self.function, self.names = module, function, names

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.function(dict(zip(self.names, tensors, strict=True))).values())


def trace(
    module: nn.Module, function: Callable[[Tensors], Tensors], example: Tensors, free_axes: Mapping[str, list[int]]
) -> onnx.ModelProto:
    """`function` uses the weights of `module`. An input's `free_axes` may have any size: by default, the first two.

    It follows one run on the `example`, so a Python `len()` or `if` on a tensor would be fixed in the graph.
    The TorchScript exporter takes a second for this, where the newer one would hold up a first run for a minute.
    """
    traced, file = _Traced(module, function, list(example)).eval(), io.BytesIO()
    with _exporting, warnings.catch_warnings(), torch.inference_mode(False), torch.no_grad():
        warnings.simplefilter("ignore")  # one for each of fairseq's assertions
        outputs = list(function(example))
        axes = {name: free_axes.get(name, [0, 1][: tensor.dim()]) for name, tensor in example.items()}
        torch.onnx.export(
            *(traced, tuple(example.values()), file),  # type: ignore[arg-type]
            input_names=list(example),
            output_names=outputs,
            dynamic_axes=axes | {name: free_axes[name] for name in outputs if name in free_axes},
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())
