"""A whole evaluation, and its forms for people and for programs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sacrebleu

from fairseq_irony.evaluation import fluency
from fairseq_irony.evaluation.baselines import baselines
from fairseq_irony.evaluation.compare import RESAMPLES, SEED, Score, compare
from fairseq_irony.evaluation.measures import Measures, Shared
from fairseq_irony.evaluation.metrics import METRICS, measures_of
from fairseq_irony.io.aligned import aligned_table
from fairseq_irony.version import __version__

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Results:
    metrics: Sequence[str]
    systems: dict[str, Measures]  # the baselines last
    scores: dict[str, dict[str, Score]]
    signature: str

    @property
    def legend(self) -> str:
        first, measures = next(iter(self.systems.items()))
        return (
            f"{len(measures.outputs):,} lines. ± is half a 95% interval; "
            f"* differs from {first} (paired bootstrap, p < {SIGNIFICANT}); ↓ lower is better."
        )

    def tables(self) -> Iterator[list[list[str]]]:
        """One for each group of metrics, with its header as the first row."""
        for group in dict.fromkeys(METRICS[name].group for name in self.metrics):
            names = [name for name in self.metrics if METRICS[name].group == group]
            header = [group, *(METRICS[name].title + " ↓" * (not METRICS[name].higher_is_better) for name in names)]
            yield [header, *([system, *(_cell(row[n], n) for n in names)] for system, row in self.scores.items())]

    def as_text(self) -> str:
        return "\n\n".join([*map(aligned_table, self.tables()), f"{self.legend}\n{self.signature}"])

    def as_json(self) -> dict[str, Any]:
        systems = {system: {name: s._asdict() for name, s in row.items()} for system, row in self.scores.items()}
        return {
            "signature": self.signature,
            "lines": len(next(iter(self.systems.values())).outputs),
            "systems": systems,
        }


def evaluate(
    shared: Shared,
    outputs: Mapping[str, Sequence[str]],
    metrics: Sequence[str],
    appended: dict[str, str],
    models: Mapping[str, str],
) -> Results:
    """`models` names those in use, for the signature."""
    texts = {**outputs, **baselines(shared.cases, appended)}
    systems = {name: Measures(shared, lines) for name, lines in texts.items()}
    scores = compare(systems, metrics)

    used = measures_of(metrics)
    counts = {len(references) for references in shared.cases.line_references}
    parts = {"fairseq-irony": __version__, "nrefs": "var" if len(counts) > 1 else str(*counts)}
    parts |= {f"append.{style}": words.replace(" ", "+") for style, words in appended.items()}
    parts |= models
    if "fluency" in used:
        parts["margin"] = f"{fluency.MARGIN:g}"
    if "edit" in used:
        parts["words"] = shared.bag.__name__.removesuffix("_bag")
    if {"bleu", "self_bleu", "chrf"}.intersection(used):
        parts |= {"sacrebleu": sacrebleu.__version__, "tok": shared.tokenize, "case": "mixed"}
    parts |= {"bs": str(RESAMPLES), "seed": str(SEED)}
    return Results(metrics, systems, scores, "|".join(f"{name}:{value}" for name, value in parts.items()))


def _cell(score: Score, metric: str) -> str:
    digits, mark = METRICS[metric].digits, "*" if score.p is not None and score.p < SIGNIFICANT else " "
    return f"{score.value:.{digits}f} ±{(score.high - score.low) / 2:.{digits}f}{mark}"
