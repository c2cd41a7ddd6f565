"""A number format that is faster than float32, where the hardware has it."""

import os

import torch
from torch import Tensor


def has_bfloat16(weight: Tensor) -> bool:
    """Whether a weight lies on a CPU with bfloat16 instructions. Where they are emulated, float32 is faster."""
    return weight.is_cpu and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def keep_few_kernels() -> None:
    """oneDNN compiles a bfloat16 product for each shape, and would keep the last thousand: 600 MB, in training."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")
