"""Keeping the memory of a long run flat."""

import ctypes
import platform
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Block = TypeVar("Block")
_INTERVAL = 5  # seconds; to take the pages back costs up to a fifth of one


def trimming_heap(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same blocks. Between them, the heap's free pages go back to the system now and then.

    glibc keeps whatever is freed below a live allocation, and the kernels that torch caches for each shape are
    strewn among its tensors. So a run would grow by hundreds of megabytes that it does not use.
    """
    trimmed_at = time.monotonic()
    for block in blocks:
        if time.monotonic() - trimmed_at > _INTERVAL and platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
            trimmed_at = time.monotonic()
        yield block
