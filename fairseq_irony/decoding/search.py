"""Words in, edits out: whether a line changes, and how."""

import math
from collections.abc import Sequence

import torch

from fairseq_irony.decoding.generator import EditGenerator, Hypothesis
from fairseq_irony.models.dual_model import DualModel, Words
from fairseq_irony.text.edits import Edit, permitted


@torch.no_grad()
def search(
    generator: EditGenerator,
    sources: Sequence[Words],
    protected: Sequence[Sequence[bool]],
    to: int,
    keep_threshold: float | None = None,
    count: int = 1,
) -> list[list[Hypothesis]]:
    """At least one hypothesis for each source, best first. With no `keep_threshold`, all must change.

    "No change" is one hypothesis, and the chance of a change is spread over hundreds, so the
    likeliest single one is too often a copy. Where the model can tell, the two totals decide.
    """
    model: DualModel = generator.model.single_model
    results: list[list[Hypothesis]] = [[] for _ in sources]
    copy_allowed = keep_threshold is not None
    if keep_threshold is not None:
        keep = model.keep_probability(model.net_input(sources, 1 - to, to, protected))
        if keep is not None:
            copy_allowed = False
            results = [[Hypothesis([], math.log(p))] if p > keep_threshold else [] for p in keep.tolist()]

    rows = [i for i, kept in enumerate(results) if len(kept) < count]

    def read(row: int, tokens: list[int]) -> list[Edit] | None:
        source = sources[rows[row]]
        edits = permitted(model.read_tokens(source, tokens), protected[rows[row]])
        deletes_all = edits == [Edit(0, len(source), ())]
        return edits if (edits or copy_allowed) and not deletes_all else None

    if rows:
        net_input = model.net_input([sources[i] for i in rows], 1 - to, to, [protected[i] for i in rows])
        for i, hypotheses in zip(rows, generator.find(net_input, read, count), strict=True):
            results[i] += hypotheses
    return [hypotheses or [Hypothesis([], 0.0)] for hypotheses in results]
