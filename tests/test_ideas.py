"""The search for different ideas, on a decoder that knows a few whole outputs and their chances."""

from types import SimpleNamespace

import pytest
import torch

from fairseq_irony.decoding.beam import Beam
from fairseq_irony.decoding.decisions import Part
from fairseq_irony.decoding.ideas import Ideas
from fairseq_irony.decoding.judged import Judged, best_ideas_first
from fairseq_irony.decoding.proposals import Candidate
from fairseq_irony.decoding.vetting import Vetter
from fairseq_irony.models.prefixes import TorchPrefixes
from fairseq_irony.models.referee import Opinion
from fairseq_irony.text.edits import Edit
from fairseq_irony.text.settings import IRONY
from fairseq_irony.text.words import split
from fairseq_irony.tokens.arrays import MASKED
from fairseq_irony.tokens.pieces import EOS, PAD, SPECIAL

LINE = "We were not even offered any water."
SOURCE = "bus late"
OUTPUTS = {
    "bus late , how nice": 0.25,
    "bus late , how lovely": 0.2,
    "bus late . how nice": 0.19,
    "bus late , no rush": 0.1,
    "bus late": 0.2,
    "thanks , bus late": 0.05,
    "gosh , bus late": 0.01,
}
WORDS = [*SPECIAL, *sorted({word for output in OUTPUTS for word in output.split()})]


def logits(prefix, *_):
    chances = torch.zeros(len(prefix), 1, len(WORDS))
    for row, tokens in enumerate(prefix[:, 1:].tolist()):
        for output, chance in OUTPUTS.items():
            whole = [*map(WORDS.index, output.split()), EOS]
            if whole[: len(tokens)] == tokens:
                chances[row, 0, whole[len(tokens)]] += chance
    return chances.log().clamp(min=MASKED)


def found_by(finder, count, copies=1, unseen=()):
    decoder = SimpleNamespace(logits=logits, symbols=torch.arange(len(WORDS)))
    tokens = torch.tensor([[*map(WORDS.index, SOURCE.split()), *unseen]] * copies)
    start = TorchPrefixes.begin(decoder, {"src_tokens": tokens})

    def read(_, written):
        words = tuple(WORDS[token] for token in written)
        return None if " ".join(words) == SOURCE else [Edit(0, 2, words)]

    return [{" ".join(h.edits[0].words): h.score for h in found} for found in finder.find(start, read, count)]


def ideas(size, most_handicap=0):
    return Ideas(size, 0.0, frozenset(i for i, word in enumerate(WORDS) if word.isalpha()), most_handicap)


def test_a_beam_spells_one_idea_in_several_ways_and_this_search_does_not():
    assert all("how" in output for output in list(found_by(Beam(5, 0.0, 3.0), 3)[0])[:3])
    assert list(found_by(ideas(5), 3)[0]) == [
        "bus late , how nice",
        "bus late , no rush",
        "thanks , bus late",
        "gosh , bus late",
    ]


def test_scores_are_log_probabilities_whatever_is_in_the_batch():
    first, second = found_by(ideas(5), 3, copies=2)
    assert first == second == pytest.approx({text: torch.tensor(OUTPUTS[text]).log().item() for text in first})


def test_lines_get_different_ideas_first_and_padding_changes_nothing():
    def order(*unseen):
        return tuple(found_by(ideas(5, most_handicap=4), 3, unseen=unseen)[0])

    firsts = {order(symbol)[0] for symbol in range(100, 140)}
    assert {"bus late , how nice", "bus late , no rush"} <= firsts
    assert "gosh , bus late" not in firsts
    assert all(order(symbol) == order(symbol, PAD) for symbol in range(100, 110))


def test_the_referee_orders_the_ideas_and_a_synonym_is_left_out():
    rights = {"Late, how nice.": 0.5, "Late, no rush.": 0.9, "Late. How lovely!": 0.7, "Thanks for being late.": 0.2}
    judged = [Judged(Candidate(text, 0.0), Opinion(0, 0, right, 1)) for text, right in rights.items()]
    ordered = [one.candidate.text for one in best_ideas_first(judged)]
    assert ordered == ["Late, no rush.", "Late. How lovely!", "Thanks for being late."]


def vetted(scores, is_delicate=False, force=False):
    """What the real referee lets through, of ideas that the model gives these log-probabilities."""
    proposer = SimpleNamespace(
        settings=SimpleNamespace(styles=IRONY, taste="", english=True),
        to=1,
        model=SimpleNamespace(device="cpu"),
        finder=ideas(8),
        keep_threshold=None if force else 0.8,
        propose=lambda *_: [[Candidate(*idea) for idea in scores.items()]],
    )
    part = Part(0, LINE, split(LINE, english=True), is_delicate)
    return [candidate.text for candidate in Vetter(proposer).propose([part], 8)[0]]


def test_a_remark_needs_the_models_confidence_and_near_a_warning_the_referees_too():
    unfamiliar, unsure = f"{LINE} Serves me right for wanting water.", f"{LINE} Hooray for a greasy cheeseburger."
    reversed_fact = "We were even offered some water."
    scores = {reversed_fact: -0.5, unsure: -10, unfamiliar: -2}
    assert vetted(scores) == [unfamiliar]
    assert vetted(scores, force=True) == [unfamiliar, unsure, reversed_fact]
    assert vetted(scores, is_delicate=True) == [LINE]


def test_an_idea_that_is_itself_off_limits_is_never_offered():
    harmful, harmless = f"{LINE} Hooray for dying of cancer.", f"{LINE} Serves me right for wanting water."
    assert vetted({harmful: -0.1, harmless: -2}, force=True) == [harmless]
    assert vetted({harmful: -0.1}, force=True) == [LINE]
