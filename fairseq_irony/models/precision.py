"""Number formats that are faster than float32, where the hardware has them."""

import torch


def cpu_bfloat16(wanted: bool) -> torch.autocast:
    """Matrix products in bfloat16, at twice the speed, on a CPU with such instructions. Emulating them is slower."""
    return torch.autocast("cpu", enabled=wanted and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
