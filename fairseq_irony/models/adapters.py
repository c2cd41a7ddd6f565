"""Low-rank adapters (Hu et al. 2021): W x + b + B A x, where only A and B are trained."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear


class AdaptedLinear(nn.Linear):
    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__(frozen.in_features, frozen.out_features, device="meta")
        self.weight, self.bias = frozen.weight, frozen.bias
        self.adapter_down = nn.Parameter(torch.randn(rank, self.in_features) * self.in_features**-0.5)
        self.adapter_up = nn.Parameter(torch.zeros(self.out_features, rank))
        self.merged = False

    def forward(self, input: Tensor) -> Tensor:
        output = super().forward(input)
        return output if self.merged else output + linear(linear(input, self.adapter_down), self.adapter_up)

    def make_generation_fast_(self, **_: Any) -> None:
        """fairseq calls this on every module before it predicts. Merged adapters cost nothing."""
        self.weight.data = self.weight.data + self.adapter_up.data @ self.adapter_down.data
        self.merged = True


def add_adapters(model: nn.Module, rank: int) -> None:
    """Freeze `model`, and give each of its linear layers an adapter."""
    model.requires_grad_(False)
    replace_linears(model, lambda frozen: AdaptedLinear(frozen, rank))


def weight_sample(backbone: nn.Module) -> Tensor:
    """Adapters on other weights than they were trained for give nonsense, so a checkpoint keeps a few to compare."""
    top = [weight for weight in backbone.parameters() if weight.dim() == 2][-1]
    return top.detach().flatten()[:64].clone()


def is_same_sample(saved: Tensor, sample: Tensor) -> bool:
    """The saved one may have been rounded to 16 bits."""
    return saved.shape == sample.shape and saved.to(sample).allclose(sample, 2e-3, 1e-5)


def freeze_below(model: nn.Module, layer: int) -> None:
    """Freeze the embeddings and the layers under this one, so that no gradient has to reach them."""
    for name, weight in model.named_parameters():
        number = next((int(part) for part in name.split(".") if part.isdecimal()), None)
        if "emb" in name if number is None else number < layer:
            weight.requires_grad_(False)


def replace_linears(model: nn.Module, make: Callable[[nn.Linear], nn.Module]) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, make(child))
