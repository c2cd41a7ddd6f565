"""Words in, edits out, through fairseq's own generator."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from fairseq.sequence_generator import SequenceGenerator

from fairseq_irony.decoding.penalty import PenalisedSearch
from fairseq_irony.models.dual_model import DualModel, Words
from fairseq_irony.models.stack import MASKED
from fairseq_irony.text.edits import Edit, permitted


class Hypothesis(NamedTuple):
    edits: list[Edit]
    score: float  # natural log-probability, with the generator's penalties


class EditSearch:
    def __init__(self, model: DualModel, generator: SequenceGenerator, repetition_penalty: float = 0.0) -> None:
        self.model, self.generator = model, generator
        self.strategy = generator.search = PenalisedSearch(generator.search, model.vocabulary, repetition_penalty)
        generator.min_len = 1  # for the editor, at least one edit: `keep_threshold` decides on none

    @torch.no_grad()
    def __call__(
        self,
        sources: Sequence[Words],
        protected: Sequence[Sequence[bool]],
        to: int,
        keep_threshold: float | None = None,
        alternatives: bool = False,
    ) -> list[list[Hypothesis]]:
        """At least one hypothesis for each source, best first. With no `keep_threshold`, all must change.

        "No change" is one hypothesis, and the chance of a change is spread over hundreds, so the
        likeliest single one is too often a copy. Where the model can tell, the two totals decide.
        """
        results: list[list[Hypothesis]] = [[] for _ in sources]
        copy_allowed = keep_threshold is not None
        if keep_threshold is not None:
            keep = self.model.keep_probability(self.model.net_input(sources, 1 - to, to, protected))
            if keep is not None:
                copy_allowed = False
                results = [[Hypothesis([], math.log(p))] if p > keep_threshold else [] for p in keep.tolist()]
        if rows := [i for i, kept in enumerate(results) if alternatives or not kept]:
            found = self._search([sources[i] for i in rows], [protected[i] for i in rows], to)
            for i, hypotheses in zip(rows, found, strict=True):
                results[i] += [hypothesis for hypothesis in hypotheses if hypothesis.edits or copy_allowed]
        return [hypotheses or [Hypothesis([], 0.0)] for hypotheses in results]

    def _search(self, sources: Sequence[Words], protected: Sequence[Sequence[bool]], to: int) -> list[list[Hypothesis]]:
        net_input = self.model.net_input(sources, 1 - to, to, protected)
        limits = self.strategy.begin(net_input["src_tokens"]).tolist()
        self.generator.max_len_b = max(limits)
        outputs = self.generator.generate([self.model], {"net_input": net_input})
        return [
            [
                Hypothesis(permitted(self.model.read_tokens(source, h["tokens"].tolist()), locked), float(h["score"]))
                for h in hypotheses
                # The others were cut short, or filled a beam with masked symbols.
                if len(h["tokens"]) <= limit and h["positional_scores"].min() > MASKED / 100
            ]
            for source, locked, limit, hypotheses in zip(sources, protected, limits, outputs, strict=True)
        ]
