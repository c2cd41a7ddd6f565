"""What a labelled row asks a classifier to say: of the whole text, and of each of its sentences."""

import json
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from fairseq_irony.classifying.verdicts import Sentence
from fairseq_irony.errors import InputError
from fairseq_irony.io import labelled
from fairseq_irony.io.labelled import Example


def class_targets(examples: Sequence[Example], classes: Sequence[str], soft: bool) -> Tensor:
    """Each row's probability of each class, (N, K). With `soft`, a cell may hold those in place of a label."""
    if not soft:
        return one_hot(torch.tensor(labelled.class_indices(examples, classes)), len(classes)).float()
    certain = dict(zip(map(labelled.label_key, classes), torch.eye(len(classes)).tolist(), strict=True))
    return torch.tensor([certain.get(labelled.label_key(e.label)) or _probabilities(e, classes) for e in examples])


def _probabilities(example: Example, classes: Sequence[str]) -> list[float]:
    numbers = [labelled.number(word) for word in example.label.split()]
    if len(numbers) == 1 and len(classes) == 2:
        numbers.insert(0, 1 - numbers[0])
    # Written with two decimals, they may be a little off in sum.
    if len(numbers) == len(classes) and all(0 <= p <= 1 for p in numbers) and abs(sum(numbers) - 1) < 0.05:
        return numbers
    wanted = f"the probability of {classes[1]}" if len(classes) == 2 else f"{len(classes)} probabilities that sum to 1"
    raise InputError(f"{example.where}: {example.label!r} is neither one of {', '.join(classes)}, nor {wanted}")


def labelled_sentences(example: Example) -> list[Sentence]:
    """From a cell as `detect --sentences` writes it. An empty one gives none."""
    try:
        cells = json.loads(example.sentences or "[]")
        sentences = [Sentence(int(cell["start"]), int(cell["end"]), float(cell["probability"])) for cell in cells]
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise InputError(f"{example.where}: the sentences are no JSON list of start, end and probability") from None
    places = [0, *(place for sentence in sentences for place in sentence[:2]), len(example.text)]
    if any(earlier > later for earlier, later in pairwise(places)):
        raise InputError(f"{example.where}: the sentences overlap, are out of order, or lie outside the text")
    if not all(0 <= sentence.probability <= 1 for sentence in sentences):
        raise InputError(f"{example.where}: a sentence's probability is not from 0 to 1")
    return sentences
