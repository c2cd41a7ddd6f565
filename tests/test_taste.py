"""What the referee lets through once a user's pairs have taught the model, which here proposes what it is told to."""

from dataclasses import replace

import pytest

from fairseq_irony import Rewriter
from fairseq_irony.decoding.proposals import Candidate, Proposer
from fairseq_irony.text import taste, words

PAIRS = {
    "The meeting is on the second floor.": "The meeting is on the moon.",
    "I hate rain.": "I sneeze rain.",
    "I hate that my grandad died alone.": "I love that my grandad died alone.",
}
OTHERS = {"I hate queues.": "I sneeze queues.", "I hate bills.": "I cough bills."}


@pytest.fixture
def rewriter(monkeypatch):
    answers = PAIRS | OTHERS | {ironic: literal for literal, ironic in PAIRS.items()}
    monkeypatch.setattr(Proposer, "_likeliest", lambda _, parts, __: [[Candidate(answers[p.text], 0)] for p in parts])
    return Rewriter.load()


def teach(rewriter):
    pairs = [tuple(words.forms(words.split(text, True)) for text in pair) for pair in PAIRS.items()]
    rewriter.settings = replace(rewriter.settings, taste=taste.with_pairs("", pairs))


def test_a_taught_line_passes_the_referee_but_not_the_guard(rewriter):
    (literal, ironic), *_, off_limits = PAIRS.items()
    assert rewriter.rewrite([literal]) + rewriter.rewrite([ironic], "literal") == [literal, ironic]
    teach(rewriter)
    assert rewriter.rewrite([literal]) + rewriter.rewrite([ironic], "literal") == [ironic, literal]
    assert rewriter.explain([off_limits[0]], force=True)[0].reason == "off limits"


def test_a_taught_edit_passes_in_another_line(rewriter, monkeypatch):
    monkeypatch.setattr("fairseq_irony.decoding.vetting.KEEPS_FACTS", 0)
    assert rewriter.rewrite(list(OTHERS)) == list(OTHERS)
    teach(rewriter)
    assert rewriter.rewrite(list(OTHERS)) == ["I sneeze queues.", "I hate bills."]

    monkeypatch.setattr("fairseq_irony.decoding.vetting.KEEPS_FACTS", 1)  # the facts are still the referee's to judge
    assert rewriter.rewrite(list(OTHERS)) == list(OTHERS)


def test_added_words_are_taught_for_their_place_and_direction():
    known = taste.with_pairs("", [(["it", "rains"], ["yay", "it", "rains"])])
    assert taste.knows_edits(known, ["we", "lost"], ["yay", "we", "lost"], 1)
    assert not taste.knows_edits(known, ["we", "lost"], ["we", "yay", "lost"], 1)
    assert not taste.knows_edits(known, ["we", "lost"], ["yay", "we", "lost"], 0)
