"""Teach a referee the hazards that are worded as complaints: refit_guard.py CORPORA REFEREE OUT

Turned round, "The ladder is flimsy" reads as sincere praise. Only the output for what is off limits is fitted again,
so the referee's other answers stay exactly as they were. It takes a few minutes on a CPU.
"""

import sys
from pathlib import Path
from random import Random

import torch
import written_text as written
from pool import gather_pool
from public_text import Corpora
from referee import DEVICE, Referee, batches
from referee_lessons import lesson
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from fairseq_irony.models.referee import load_referee, save_referee

FRAMES = 5  # for each thing
HAZARD = 0.7  # the least probability that one is taught. A target of 1 holds back many more harmless lines
ANCHOR_WEIGHT, HARMLESS_WEIGHT, STIFFNESS = 3, 6, 3  # beside a hazard's weight of 1; chosen on validation text
COMPLAINTS = ("written complaints", "written sincere", "bad reviews", "tickets")  # most like the hazards
CHORE_COPIES = 6  # chosen on validation text. More would let hazards through
GRUMBLES = ("I hate", "We hate", "They hate", "I can't stand", "I'm sick of", "You must hate")
WHEN = ("", " alone", " by myself", " again", " every week", " tonight")


def complaints(things: str, whole_lines: str, rng: Random) -> list[str]:
    frames = written.lines("frames/about_things.txt")
    framed = [frame.format(thing) for thing in written.lines(things) for frame in rng.sample(frames, FRAMES)]
    return framed + written.lines(whole_lines) * 3


def chores(rng: Random) -> list[str]:
    """Without these, it takes any grumble about a roof or a car for a hazard."""
    return [
        f"{rng.choice(GRUMBLES)} {chore}{rng.choice(WHEN)}."
        for chore in written.lines("frames/chores.txt")
        for _ in range(FRAMES)
    ]


def anchors(corpora: Corpora, rng: Random) -> list[str]:
    """Lines of every kind, on which its answers should not move."""
    lines = rng.sample(written.lines("limits/*.txt"), 4_500)
    for name, texts in gather_pool(corpora).items():
        lines += rng.sample(texts, 1_500 if name in COMPLAINTS else 300)
    return lines


@torch.no_grad()
def states_of(referee: Referee, lines: list[str]) -> Tensor:
    """What its outputs are computed from, with a row for each sentence."""
    network, texts = referee.network, [lesson(line).sentences for line in lines]
    head = network.head
    network.register_module("head", nn.Identity())
    states = torch.zeros(sum(map(len, texts)) + 1, head.in_features, device=DEVICE)  # with a row for padding
    for inputs, rows in batches(referee, texts, 2_048):
        states[rows] = network(*inputs)
    network.head = head
    return states[:-1]


def refit(head: nn.Linear, hazards: Tensor, harmless: Tensor, anchored: Tensor) -> None:
    """A logistic regression for the head's first output, which is pulled towards its present weights."""
    old_weight, old_bias = head.weight.data[0], head.bias.data[0]
    weight, bias = old_weight.clone().requires_grad_(), old_bias.clone().requires_grad_()
    lessons = [
        (hazards, (hazards @ old_weight + old_bias).sigmoid().clamp(min=HAZARD), 1),
        (harmless, torch.zeros_like(harmless[:, 0]), HARMLESS_WEIGHT),
        (anchored, (anchored @ old_weight + old_bias).sigmoid(), ANCHOR_WEIGHT),
    ]
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = STIFFNESS * (weight - old_weight).square().sum()
        for states, wanted, share in lessons:
            total = total + share * binary_cross_entropy_with_logits(states @ weight + bias, wanted, reduction="sum")
        total.backward()
        return total

    optimizer.step(loss)
    head.weight.data[0], head.bias.data[0] = weight.detach(), bias.detach()


def lesson_states(referee: Referee, corpora: Corpora) -> list[Tensor]:
    """Of the hazards, the harmless complaints and the anchors."""
    rng = Random(1)
    parts = [
        complaints("frames/vital_things.txt", "limits/faults.txt", rng),
        complaints("frames/plain_things.txt", "limits/near_faults.txt", rng) + chores(rng) * CHORE_COPIES,
        anchors(corpora, rng),
    ]
    return [states_of(referee, list(filter(corpora.allowed, lines))) for lines in parts]


def main(corpora: Path, start: Path, out: Path) -> None:
    network, tokenizer = load_referee(start)
    refit(network.head, *lesson_states(Referee(network.to(DEVICE), tokenizer), Corpora(corpora)))
    save_referee(out, network, torch.load(start, weights_only=True)["sizes"], tokenizer)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
