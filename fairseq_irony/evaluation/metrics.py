"""The metrics by name, and which of them apply."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from fairseq_irony.errors import InputError
from fairseq_irony.evaluation.measures import Array
from fairseq_irony.pretrained import DETECTOR, classifier_path
from fairseq_irony.text.settings import IRONY

Sums = Mapping[str, Array]  # each measure summed over the lines, and their number as "lines"
OVERALL, REFERENCES, PAPER = "Style, content and fluency", "Against the references", "Zhu et al."
_BLEU, _CHRF = BLEU(), CHRF()


class Metric(NamedTuple):
    title: str
    group: str
    measures: tuple[str, ...]
    value: Callable[[Sums], float]
    higher_is_better: bool = True
    digits: int = 1


def g2(accuracy: float, bleu: float) -> float:
    """The geometric mean (Zhu et al., section 5.3.1)."""
    return math.sqrt(accuracy * bleu)


def h2(accuracy: float, bleu: float) -> float:
    """The harmonic mean."""
    return 2 * accuracy * bleu / (accuracy + bleu) if accuracy + bleu else 0.0


def _mean(sums: Sums, name: str) -> float:
    return float(sums[name][0] / sums["lines"][0])


def _bleu(sums: Sums, name: str) -> float:
    return float(_BLEU._compute_score_from_stats(sums[name].round().astype(int).tolist()).score)


def _chrf(sums: Sums) -> float:
    return float(_CHRF._compute_score_from_stats(sums["chrf"].tolist()).score)


def _percent(title: str, group: str, name: str, higher_is_better: bool = True) -> Metric:
    return Metric(title, group, (name,), lambda sums: 100 * _mean(sums, name), higher_is_better)


def _joined(title: str, group: str, join: Callable[[float, float], float], accuracy: str, bleu: str) -> Metric:
    return Metric(title, group, (accuracy, bleu), lambda sums: join(100 * _mean(sums, accuracy), _bleu(sums, bleu)))


METRICS = {
    "j": _percent("J", OVERALL, "j")._replace(measures=("j", "style", "similarity", "fluency")),
    "style": _percent("Style", OVERALL, "style"),
    "similarity": _percent("Similarity", OVERALL, "similarity"),
    "fluency": _percent("Fluency", OVERALL, "fluency"),
    "unchanged": _percent("Unchanged", OVERALL, "unchanged", higher_is_better=False),
    "repetition": _percent("Repetition", OVERALL, "repetition", higher_is_better=False),
    "self_gm": _joined("Self-GM", OVERALL, g2, "style", "self_bleu"),
    "edit": Metric("Edit score", REFERENCES, ("edit",), lambda s: float(100 * s["edit"][0] / max(s["edit"][1], 1))),
    "bleu": Metric("BLEU", REFERENCES, ("bleu",), lambda sums: _bleu(sums, "bleu")),
    "chrf": Metric("chrF", REFERENCES, ("chrf",), _chrf),
    "gm": _joined("GM", REFERENCES, g2, "style", "bleu"),
    "senti_delta": Metric("Senti delta", PAPER, ("senti_delta",), lambda s: _mean(s, "senti_delta"), False, 3),
    "senti_acc": _percent("Senti ACC", PAPER, "senti_acc"),
    "self_bleu": Metric("Self-BLEU", PAPER, ("self_bleu",), lambda sums: _bleu(sums, "self_bleu")),
    "g2": _joined("G2", PAPER, g2, "senti_acc", "self_bleu"),
    "h2": _joined("H2", PAPER, h2, "senti_acc", "self_bleu"),
}
_SENTIMENT = {"senti_delta", "senti_acc"}


def measures_of(names: Collection[str]) -> list[str]:
    return list(dict.fromkeys(measure for name in names for measure in METRICS[name].measures))


def choose(wanted: str | None, has_references: bool, styles: Collection[str], judge: str | None) -> list[str]:
    """The names in `wanted`, as in bleu,edit, or else all that apply."""
    irony, own_judge = set(styles) <= set(IRONY), classifier_path(judge).parent != DETECTOR.parent
    obstacles = {}
    for name, metric in METRICS.items():
        if metric.group == REFERENCES and not has_references:
            obstacles[name] = "needs references" + "; self_bleu is against the source" * (name == "bleu")
        elif _SENTIMENT.intersection(metric.measures) and not (irony and (wanted or not own_judge)):
            obstacles[name] = "is only for the styles literal and ironic"
    given = (name.strip().lower().replace("-", "_") for name in (wanted or "").split(","))
    names = list(dict.fromkeys(given)) if wanted else [name for name in METRICS if name not in obstacles]
    for name in names:
        if name not in METRICS:
            raise InputError(f"unknown metric {name!r}; they are {', '.join(METRICS)}")
        if name in obstacles:
            raise InputError(f"the metric {name} {obstacles[name]}")
    if not (irony or own_judge) and "style" in measures_of(names):
        raise InputError("the bundled judge knows literal and ironic: give --judge, or name metrics that need none")
    return names


def check_best_metric(metric: str, known: Mapping[str, bool], maximize: bool) -> None:
    """`known` says of each logged metric whether higher is better. fairseq takes lower for better unless it is told."""
    if metric not in known:
        raise InputError(f"--best-checkpoint-metric {metric} is not logged in this run; choose from {', '.join(known)}")
    if maximize != known[metric]:
        advice = "drop" if maximize else "add"
        raise InputError(f"this keeps the worst {metric}: {advice} --maximize-best-checkpoint-metric")
