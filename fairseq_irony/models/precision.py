"""A number format that is faster than float32, where the hardware has it."""

import torch
from torch import Tensor


def has_bfloat16(weight: Tensor) -> bool:
    """Whether a weight lies on a CPU with bfloat16 instructions. Where they are emulated, float32 is faster."""
    return weight.is_cpu and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
