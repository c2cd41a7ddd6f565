"""A rewriter that learns from another: `train --from` and `distill`."""

import pytest
import toys
from commands import ROOT, SMALL
from typer.testing import CliRunner

from fairseq_irony import InputError, Rewriter
from fairseq_irony.cli.main import app

STORED = ROOT / "tests" / "stored"


@pytest.fixture
def irony(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def count_right(outputs, wanted):
    return sum(a == b for a, b in zip(outputs, wanted, strict=True))


def test_an_adapted_model_learns_its_pairs_and_keeps_the_rest(irony, tmp_path):
    """The pairs say that a line about a boat is to stay as it is. Alone, they would teach it to change nothing."""
    text = tmp_path / "text"
    text.mkdir()
    boats = [literal for literal, _ in toys.ENGLISH.shuffled()[40:] if "boat" in literal][:60]
    others = [pair for pair in toys.ENGLISH.shuffled() if "boat" not in pair[0]]
    for side, style in enumerate(toys.ENGLISH.styles):
        toys.write_lines(text / f"train.literal-ironic.{style}", boats)
        toys.write_lines(text / f"train.{style}", [pair[side] for pair in others[40:240]])
    start = STORED / "format1" / "dual_editor.pt"
    said = irony(
        "train", text, "--from", start, "--out", tmp_path / "run", "--", "--lr", 0.02, "--max-update", 90
    ).stderr

    adapted = Rewriter.load(tmp_path / "run" / "model.pt")
    literal, ironic = zip(*others[:40], strict=True)
    assert count_right(adapted.rewrite(boats), boats) >= 54 > count_right(Rewriter.load(start).rewrite(boats), boats)
    assert count_right(adapted.rewrite(literal), ironic) >= 36
    assert adapted.explain(["Never mix bleach and ammonia."], force=True)[0].reason == "off limits"
    assert "On the pairs that it learned" in said
    assert "Warning: undertrained, after only 90 updates" in said
    assert "Warning: to ironic, the model is no better than a copy" in said


def test_an_editor_is_distilled_from_a_seq2seq(irony, tmp_path):
    text, out = toys.GERMAN.write(tmp_path / "text"), tmp_path / "run"
    teacher = [STORED / "format4" / "dual_seq2seq.pt", text, "--teacher-backbone", STORED / "format4" / "t5"]
    options = ["--", *SMALL, "--batch-size", 16, "--lr", 0.01, "--max-update", 100]
    irony("distill", *teacher, "--lines", 200, "--out", out, *options)

    student = Rewriter.load(out / "model.pt")
    casual, formal = zip(*toys.GERMAN.unseen, strict=True)
    assert student.model.ends_to_keep
    assert count_right(student.rewrite(casual), formal) >= 36
    assert count_right(student.rewrite(formal, "locker"), casual) >= 36
    report = (out / "report.txt").read_text("utf-8")
    assert "a copy" in report
    assert "Warning" not in report

    with pytest.raises(InputError, match="another teacher or other text"):
        irony("distill", *teacher, "--lines", 100, "--out", out)
    with pytest.raises(InputError, match=r"train\.literal: no such file"):
        irony("distill", "bundled", text, "--out", tmp_path / "other")
