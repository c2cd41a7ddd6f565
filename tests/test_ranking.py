"""The blind ranking sheet, and what filled ones add up to."""

import csv
import json

import pytest
import toys
from commands import assert_refused, irony

from fairseq_irony.evaluation.ranking import alpha

SYSTEMS = {"best": "=1+{}", "twin": "=1+{}", "fair": "fair, {}", "poor": "poor {}"}


@pytest.fixture
def sheet(tmp_path):
    for name, form in {"source": "-line {}", **SYSTEMS}.items():
        toys.write_lines(tmp_path / name, map(form.format, range(30)))
    outputs = [tmp_path / name for name in SYSTEMS]
    command = [
        "sheet",
        "--source",
        tmp_path / "source",
        "--output",
        *outputs,
        "--out",
        tmp_path / "s.csv",
        "--size",
        12,
    ]
    irony(*command)
    assert_refused(irony(*command, check=False), "s.csv", "exists")
    with (tmp_path / "s.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill(path, rows, order, delimiter=","):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        for row in rows:
            writer.writerow(
                row | {"irony": order.index(row["rewrite"][0]) + 1, "content": "'fp".index(row["rewrite"][0]) + 1}
            )
    return path


def test_the_sheet_is_blind_shuffled_and_inert(sheet):
    assert list(sheet[0]) == ["id", "item", "source", "rewrite", "irony", "sentiment", "content"]
    assert len(sheet) == 12 * 3
    assert len({row["rewrite"][0] for row in sheet[::3]}) == 3
    assert {cell[:2] for row in sheet for cell in row.values() if "=" in cell or "line" in cell} == {"'=", "'-"}
    assert not any("best" in cell or "twin" in cell for row in sheet for cell in row.values())


def test_filled_sheets_give_mean_ranks_and_agreement(sheet, tmp_path):
    sheets = fill(tmp_path / "a.csv", sheet, "'fp"), fill(tmp_path / "b.csv", sheet[::-1], "'pf", ";")
    summary = json.loads(irony("ranks", *sheets, "--key", tmp_path / "s.key.json", "--json").stdout)
    assert list(summary) == ["irony", "content"]
    assert summary["irony"]["mean_ranks"] == {"best": 1.5, "twin": 1.5, "fair": 3.5, "poor": 3.5}
    assert summary["content"] == {"mean_ranks": {"best": 1.5, "twin": 1.5, "fair": 3, "poor": 4}, "alpha": 1}
    assert 0.5 < summary["irony"]["alpha"] < 0.9


def test_a_badly_filled_sheet_is_refused(sheet, tmp_path):
    def ranks(rows):
        return irony("ranks", fill(tmp_path / "a.csv", rows, "'fp"), "--key", tmp_path / "s.key.json", check=False)

    assert_refused(ranks(sheet[1:]), "only some", sheet[0]["id"])
    assert_refused(ranks([sheet[0] | {"sentiment": "good"}]), "line 2", "'good'")
    assert_refused(ranks([sheet[0] | {"id": "r0"}]), "line 2", "not in the key")


def test_alpha_on_worked_values():
    # Within units the mean squared difference is 1/2, and over all pairs of the four values it is 11/6.
    assert alpha([[1, 2], [3, 3], [9]]) == pytest.approx(1 - (1 / 2) / (11 / 6))
    assert alpha([[1], [2]]) is None
