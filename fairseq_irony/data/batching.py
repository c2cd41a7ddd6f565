"""Running a model over token sequences of any lengths, with little padding."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

BATCH_TOKENS = 2048


def map_windows(model: Callable[[Tensor, Tensor], Tensor], windows: list[list[int]], device: torch.device) -> Tensor:
    """`model(tokens, lengths)` for each window, as rows in their order, on the CPU."""
    batches, rows = list(by_length([len(window) for window in windows], pad=True)), []
    for batch in batches:
        tokens = pad_sequence([torch.tensor(windows[i]) for i in batch], batch_first=True)
        lengths = torch.tensor([len(windows[i]) for i in batch])
        rows.append(model(tokens.to(device), lengths.to(device)).cpu())
    return torch.cat(rows)[torch.tensor([i for batch in batches for i in batch]).argsort()]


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
