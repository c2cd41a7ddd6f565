"""One HTML page that stands alone: the tables, style against content, and every rewrite as a word diff."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from matplotlib import rc_context
from matplotlib.figure import Figure
from regex import findall

from fairseq_irony.evaluation.cases import BASELINES
from fairseq_irony.evaluation.measures import Measures
from fairseq_irony.evaluation.metrics import METRICS, measures_of
from fairseq_irony.evaluation.results import Results
from fairseq_irony.text.edits import diff
from fairseq_irony.text.words import UNSPACED

_STYLE_AXES = ("style", "edit", "senti_acc")  # the first that was measured is plotted
_CONTENT_AXES = ("similarity", "self_bleu", "bleu", "chrf")
_PER_LINE = ("j", "style", "similarity", "fluency", "edit", "senti_delta")


def render(results: Results) -> str:
    used = measures_of(results.metrics)
    columns = [name for name in _PER_LINE if name in used]
    systems = {name: measures for name, measures in results.systems.items() if name not in BASELINES}
    data = {
        "systems": list(systems),
        "rows": [row for i, measures in enumerate(systems.values()) for row in _rows(i, measures, columns)],
    }
    template = jinja2.Template(Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True)
    titles = [METRICS[name].title for name in columns]
    page: str = template.render(
        results=results, plot=_plot(results), data=data, titles=titles, improper="fluency" in used
    )
    return page


def _rows(system: int, measures: Measures, columns: Sequence[str]) -> list[dict[str, Any]]:
    values = [measures[name][:, 0].round(2).tolist() for name in columns]
    rows = []
    for i, (source, output) in enumerate(zip(measures.cases.sources, measures.outputs, strict=True)):
        failures = {
            "no change": measures.unchanged[i],
            "repetition": measures.repetition[i],
            "improper words": "fluency" in columns and not measures.fluency[i] and not measures.repetition[i],
        }
        rows.append(
            {
                "cells": [i + 1, system, *(column[i] for column in values)],
                "diff": _word_diff(source, output),
                "failures": [name for name, failed in failures.items() if failed],
            }
        )
    return rows


def _word_diff(source: str, output: str) -> list[str]:
    """Kept, removed and added text in turn."""
    before, after = (findall(rf"(?V1){UNSPACED}|[\w'’--{UNSPACED}]+|\s+|.", text) for text in (source, output))
    parts: list[str] = []
    done = 0
    for start, end, words in diff(before, after):
        kept, removed, added = "".join(before[done:start]), "".join(before[start:end]), "".join(words)
        if parts and kept.isspace():  # one change of several words
            parts[-2:] = parts[-2] + kept + removed, parts[-1] + kept + added
        else:
            parts += [kept, removed, added]
        done = end
    return [*parts, "".join(before[done:])]


def _plot(results: Results) -> str:
    """An SVG element, or nothing if one of the two axes was not measured."""
    x, y = (next((name for name in names if name in results.metrics), None) for names in (_CONTENT_AXES, _STYLE_AXES))
    if not x or not y:
        return ""
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "", "text.parse_math": False}):
        figure = Figure(figsize=(8.5, 4.2), layout="constrained")
        axes = figure.subplots()
        for number, (system, row) in enumerate(results.scores.items()):
            xerr, yerr = ([[max(0, s.value - s.low)], [max(0, s.high - s.value)]] for s in (row[x], row[y]))
            look: dict[str, Any] = {"marker": "oD^v"[number % 4], "linestyle": "none", "elinewidth": 0.7}
            if system in BASELINES:
                look |= {"marker": "xs^"[BASELINES.index(system)], "color": "0.4"}
            axes.errorbar(row[x].value, row[y].value, yerr, xerr, label=f" {system}", **look)
        axes.set(xlabel=f"Content: {METRICS[x].title}", ylabel=METRICS[y].title)
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside right center", frameon=False)
        figure.savefig(
            svg := io.StringIO(), format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    return svg.getvalue()[svg.getvalue().index("<svg") :]
