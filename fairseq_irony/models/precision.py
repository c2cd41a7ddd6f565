"""Number formats that are faster than float32, where the hardware has them."""

import torch
from fairseq.modules import MultiheadAttention
from torch import Tensor, nn

from fairseq_irony.checkpoints.int8 import quantised
from fairseq_irony.models.adapters import replace_linears


def has_bfloat16(weight: Tensor) -> bool:
    """Whether a weight lies on a CPU with bfloat16 instructions. Where they are emulated, float32 is faster."""
    return weight.is_cpu and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


class Int8Linear(nn.Module):
    """A linear layer at about three times the speed.

    Each input row has its own scale, where torch's dynamic quantisation has one for the batch. So the
    rest of the batch has no say in a row's result, provided that it does not change the row's padding:
    that moves the last digit of attention's sums, and rounding to 8 bits magnifies it.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        integers, scales = quantised(weight.detach())
        self.integers, self.scales = integers.t(), scales.t()
        self.shift = torch.zeros(len(weight)) if bias is None else bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        integers, scales = quantised(x.reshape(-1, x.size(-1)))
        sums = torch._int_mm(integers, self.integers).float().mul_(scales)
        return torch.addcmul(self.shift, sums, self.scales, out=sums).view(*x.shape[:-1], -1)


def has_int8(weight: Tensor) -> bool:
    """Whether a weight lies on a CPU with instructions for 8-bit products."""
    return weight.is_cpu and weight.dtype == torch.float32 and getattr(torch.cpu, "_is_vnni_supported", bool)()


def use_int8(model: nn.Module) -> None:
    """Replace each linear layer, for prediction."""
    replace_linears(model, lambda linear: Int8Linear(linear.weight, linear.bias))
    for module in model.modules():
        if isinstance(module, MultiheadAttention):
            module.skip_embed_dim_check = True  # or it would reach past its layers for their weights
