"""A frozen network with a set of low-rank adapters for each of two styles, and a switch between the sets."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from fairseq_irony.models.adapters import replace_linears

# Not an attribute of the network: two threads may rewrite in opposite directions at once.
_style: ContextVar[int] = ContextVar("style")


@contextmanager
def in_style(style: int) -> Iterator[None]:
    token = _style.set(style)
    try:
        yield
    finally:
        _style.reset(token)


class FrozenLinear(nn.Linear):
    """It keeps its weight in bfloat16 too. Autocast would round a frozen weight afresh in every call."""

    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__(frozen.in_features, frozen.out_features, device="meta")
        self.weight, self.bias = frozen.weight, frozen.bias
        self._rounded: Tensor | None = None

    def forward(self, input: Tensor) -> Tensor:
        if not torch.is_autocast_enabled(input.device.type):
            return self._in_full_precision(input)
        if self._rounded is None or self._rounded.device != input.device:
            with torch.inference_mode(False):  # or a copy made in a search could not be trained through
                self._rounded = self.weight.detach().bfloat16()
        return linear(input, self._rounded, self.bias)

    def _in_full_precision(self, input: Tensor) -> Tensor:
        """oneDNN's product has no gradient, but on an AMD processor it is twice as fast as torch's default."""
        may_use_onednn = input.is_cpu and input.dtype == torch.float32 and torch.backends.mkldnn.is_available()
        if torch.is_grad_enabled() or not may_use_onednn:
            return super().forward(input)
        output: Tensor = torch.ops.mkldnn._linear_pointwise(input, self.weight, self.bias, "none", [], "")
        return output


class StyledLinear(FrozenLinear):
    """W x + b + B A x, with the A and B of the style that `in_style` has set."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__(frozen)
        scale = self.in_features**-0.5
        self.adapter_down = nn.ParameterList(torch.randn(rank, self.in_features) * scale for _ in range(2))
        self.adapter_up = nn.ParameterList(torch.zeros(self.out_features, rank) for _ in range(2))

    def forward(self, input: Tensor) -> Tensor:
        style = _style.get()
        rows = input.reshape(-1, self.in_features)
        if torch.is_autocast_enabled(input.device.type):
            rows = rows.bfloat16()  # once, for both products
        output, low_rank = super().forward(rows), linear(rows, self.adapter_down[style])
        return output.addmm_(low_rank, self.adapter_up[style].t().to(output.dtype)).view(*input.shape[:-1], -1)


def add_style_adapters(network: nn.Module, rank: int, output_layer: nn.Module) -> None:
    """Freeze the network, and adapt each linear layer but the output's, whose adapters would outweigh the rest."""
    network.requires_grad_(False)
    replace_linears(network, lambda layer: FrozenLinear(layer) if layer is output_layer else StyledLinear(layer, rank))
