"""Reading by sentence: for a label that one sentence can earn a whole text, as with irony or abuse.

Shapes: B passages, T tokens, C channels, N judged sentences of all the passages.
"""

from typing import Any

import torch
from torch import Tensor

from fairseq_irony.models.classifier import text_of_rows
from fairseq_irony.tokens.passages import PADDING


def max_by_sentence(states: Tensor, sentences: Tensor) -> Tensor:
    """(B, T, C) to (N, C). `sentences`, (B, T), has each token's sentence, as `batch_passages` gives it."""
    counts = sentences.amax(dim=1, keepdim=True) + 1
    most: Any = counts.max()  # as an int, it would be fixed in a graph
    slots = (sentences - PADDING).unsqueeze(-1).expand_as(states)
    pooled = states.new_zeros(states.size(0), most - PADDING, states.size(-1)) - torch.inf
    pooled = pooled.scatter_reduce(1, slots, states, "amax")
    judged: Tensor = pooled[:, -PADDING:][torch.arange(most, device=states.device) < counts]
    return judged


def rms_odds(logits: Tensor, counts: Tensor) -> Tensor:
    """Each text's two logits, from the root mean square of its passages' odds.

    With the highest odds, a text would look guiltier for being long. With the mean of the logits, a page of harmless
    text would hide one sentence. Here a sure passage still decides, and more doubtful ones add up to nothing.
    """
    text = text_of_rows(logits, counts)
    log_odds = 2 * (logits[:, 1] - logits[:, 0])  # of the squares
    highest = log_odds.new_full(counts.shape, -torch.inf).scatter_reduce(0, text, log_odds.detach(), "amax")
    sums = torch.zeros_like(highest).scatter_add(0, text, (log_odds - highest[text]).exp())
    joined = (highest + (sums / counts).log()) / 2
    return torch.stack([-joined / 2, joined / 2], dim=1)
