"""Reading by sentence: for a label that one sentence can earn a whole text, as with irony or abuse.

Shapes: B passages, T tokens, C channels, N judged sentences of all the passages.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor

from fairseq_irony.data.passages import PADDING
from fairseq_irony.text.view import view


def sentence_views(text: str, starts: Sequence[int], keep_case: bool) -> list[list[str]]:
    """The view of each sentence, given where each starts. Together they make the view of the whole text."""
    views = []
    for start, end in pairwise([0, *starts[1:], len(text)]):
        words = view(text[start:end], keep_case)
        if words and start and text[start - 1].isspace():
            words[0] = f" {words[0]}"
        views.append(words)
    return views


def max_by_sentence(states: Tensor, sentences: Tensor) -> Tensor:
    """(B, T, C) to (N, C). `sentences`, (B, T), has each token's sentence, as `batch_passages` gives it."""
    counts = sentences.amax(dim=1, keepdim=True) + 1
    most, slots = int(counts.max()), (sentences - PADDING).unsqueeze(-1).expand_as(states)
    pooled = states.new_zeros(len(states), most - PADDING, states.size(-1))
    pooled = pooled.scatter_reduce(1, slots, states, "amax", include_self=False)
    return pooled[:, -PADDING:][torch.arange(most, device=states.device) < counts]


def rms_odds(logits: Tensor, counts: Tensor) -> Tensor:
    """Each text's two logits, from the root mean square of its passages' odds.

    With the highest odds, a text would look guiltier for being long. With the mean of the logits, a page of harmless
    text would hide one sentence. Here a sure passage still decides, and more doubtful ones add up to nothing.
    """
    text = torch.repeat_interleave(counts)
    log_odds = 2 * (logits[:, 1] - logits[:, 0])  # of the squares
    highest = log_odds.new_zeros(len(counts)).scatter_reduce(0, text, log_odds.detach(), "amax", include_self=False)
    sums = torch.zeros_like(highest).index_add(0, text, (log_odds - highest[text]).exp())
    joined = (highest + (sums / counts).log()) / 2
    return torch.stack([-joined / 2, joined / 2], dim=1)
