"""The human evaluation of Zhu et al. (section 5.3.2): a blind sheet to fill, and what filled sheets add up to."""

import csv
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from fairseq_irony.atomic import replacing
from fairseq_irony.errors import InputError
from fairseq_irony.io.rows import as_text
from fairseq_irony.io.tables import open_table

ASPECTS = ("irony", "sentiment", "content")
Key = dict[str, Any]  # "aspects", and "rows": for each id, its "line" and the "systems" that wrote its rewrite


def write_sheet(
    path: Path,
    key_path: Path,
    sources: Sequence[str],
    systems: Mapping[str, Sequence[str]],
    aspects: Sequence[str],
    size: int,
    seed: int,
) -> None:
    """Systems that wrote the same text share a row, so that nobody ranks a text against itself."""
    rng = Random(seed)
    lines = [i for i, source in enumerate(sources) if source.strip()]
    rows, key = [["id", "item", "source", "rewrite", *aspects]], {}
    for item, i in enumerate(rng.sample(lines, min(size, len(lines))), 1):
        writers = defaultdict(list)
        for name, outputs in systems.items():
            writers[outputs[i].strip()].append(name)
        for text in rng.sample(list(writers), len(writers)):
            # From the texts, so that no other key fits. The letter keeps it from being taken for a number.
            name = "r" + hashlib.sha256(repr((i, sources[i], text)).encode()).hexdigest()[:8]
            key[name] = {"line": i + 1, "systems": writers[text]}
            rows.append([name, str(item), as_text(sources[i]), as_text(text), *[""] * len(aspects)])
    with replacing(key_path) as key_scratch, replacing(path) as scratch:
        key_scratch.write_text(json.dumps({"aspects": aspects, "rows": key}, indent=1), "utf-8")
        with scratch.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel misreads UTF-8
            csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",").writerows(rows)


def read_key(path: Path) -> Key:
    try:
        key: Key = json.loads(path.read_bytes())
        if key["aspects"] and all(row["line"] and row["systems"] for row in key["rows"].values()):
            return key
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise InputError(f"{path}: not a key from `fairseq-irony sheet`")


def read_sheet(path: Path, key: Key) -> dict[tuple[str, int], dict[str, float]]:
    """For each aspect and line that was ranked, each system's rank. Tied systems share the mean of their places."""
    table = open_table(path, "id", "a header named id")
    given: dict[tuple[str, int], dict[str, int]] = defaultdict(dict)
    seen = set()
    for row, name in table:
        name = name.strip().lower()
        cells = {aspect: table.cell(row, aspect, "that header").strip() for aspect in key["aspects"]}
        if not name and not any(cells.values()):
            continue
        if name not in key["rows"] or name in seen:
            raise InputError(f"{table.where}: the id {name!r} {'comes twice' if name in seen else 'is not in the key'}")
        seen.add(name)
        for aspect, cell in cells.items():
            if rank := re.fullmatch(r"([1-9]\d{0,2})(?:[.,]0*)?", cell):
                entry = key["rows"][name]
                given[aspect, entry["line"]] |= dict.fromkeys(entry["systems"], int(rank[1]))
            elif cell:
                raise InputError(f"{table.where}: the {aspect} rank {cell!r} is not a whole number from 1 up")
    if not given:
        raise InputError(f"{path}: no ranks are filled in")
    count = len({system for entry in key["rows"].values() for system in entry["systems"]})
    for (aspect, line), ranks in given.items():
        if len(ranks) < count:
            ids = ", ".join(name for name, entry in key["rows"].items() if entry["line"] == line)
            raise InputError(f"{path}: only some of the rows {ids} have a rank for {aspect}")
    return {place: _shared_places(ranks) for place, ranks in given.items()}


def summarise(
    sheets: Sequence[Mapping[tuple[str, int], Mapping[str, float]]], aspects: Sequence[str]
) -> dict[str, Any]:
    """For each aspect: every system's mean rank, and Krippendorff's alpha between the sheets."""
    summary = {}
    for aspect in aspects:
        units = defaultdict(list)  # the ranks that one rewrite got
        for sheet in sheets:
            for (ranked, line), ranks in sheet.items():
                for system, rank in ranks.items() if ranked == aspect else ():
                    units[system, line].append(rank)
        if units:
            systems = sorted({system for system, _ in units})
            means = {s: fmean(r for (name, _), ranks in units.items() if name == s for r in ranks) for s in systems}
            summary[aspect] = {"mean_ranks": means, "alpha": alpha(list(units.values()))}
    return summary


def alpha(units: Sequence[Sequence[float]]) -> float | None:
    """Krippendorff's, for interval data: 1 is full agreement and 0 is chance. None if nothing can be compared."""
    units = [unit for unit in units if len(unit) > 1]
    values = [value for unit in units for value in unit]
    if len(set(values)) < 2:
        return None
    mean = fmean(values)
    observed = sum(sum((a - b) ** 2 for a, b in combinations(unit, 2)) / (len(unit) - 1) for unit in units)
    expected = sum((value - mean) ** 2 for value in values) * len(values) / (len(values) - 1)
    return 1 - observed / expected


def _shared_places(ranks: Mapping[str, int]) -> dict[str, float]:
    order = sorted(ranks.values())
    return {system: order.index(rank) + (order.count(rank) + 1) / 2 for system, rank in ranks.items()}
