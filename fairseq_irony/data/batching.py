"""Running a model over token sequences of any lengths, with little padding."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from fairseq_irony.data.labelled import Windows, batch_windows

BATCH_TOKENS = 2048


def map_windows(model: Callable[..., Tensor], windows: Windows, device: torch.device, pad: bool = True) -> Tensor:
    """`model(src_tokens, src_lengths)` for each window, as rows in their order, on the CPU."""
    batches = list(by_length([len(window) for window in windows], pad))
    inputs = (batch_windows([windows[i] for i in batch]) for batch in batches)
    rows = torch.cat([model(**{key: value.to(device) for key, value in batch.items()}).cpu() for batch in inputs])
    return rows[torch.tensor([i for batch in batches for i in batch]).argsort()]


def by_length(lengths: Sequence[int], pad: bool) -> Iterator[list[int]]:
    """Indices in batches of about BATCH_TOKENS, longest first. One ends where padding would take a fifth of a row."""
    order = sorted(range(len(lengths)), key=lambda i: -lengths[i])
    done = 0
    while done < len(order):
        longest = lengths[order[done]]
        shortest = 0.8 * longest - 2 if pad else longest
        batch = [i for i in order[done : done + max(1, BATCH_TOKENS // longest)] if lengths[i] >= shortest]
        yield batch
        done += len(batch)
