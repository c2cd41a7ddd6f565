"""What a reward is given, and how it gets its name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from torch import Tensor

from fairseq_irony.errors import InputError


@dataclass(frozen=True)
class Rewrites:
    """A batch in one direction. A source comes once for each of its sampled rewrites."""

    sources: list[str]
    rewrites: list[str]
    source_style: str
    target_style: str
    # The frozen classifiers, as functions of texts and a style's name. Each is loaded when it is first called.
    style_probability: Callable[[Sequence[str], str], Tensor]  # P(style)
    sentiment: Callable[[Sequence[str], str], Tensor]  # P(positive) minus the threshold, by that style's classifier
    round_trip: Callable[[], Tensor]  # the mean log-probability of the tokens that turn each rewrite back


Reward = Callable[[Rewrites], Tensor | Sequence[float]]
_R = TypeVar("_R", bound=Reward)
_REWARDS: dict[str, Reward] = {}


def register_reward(name: str) -> Callable[[_R], _R]:
    """A decorator. The function returns a number for each rewrite: at most 1, and more is better."""

    def register(function: _R) -> _R:
        if _REWARDS.setdefault(name, function) is not function:
            raise ValueError(f"a reward named {name!r} is registered already")
        return function

    return register


def find_rewards(names: str) -> dict[str, Reward]:
    wanted = [name.strip() for name in names.split(",")]
    if unknown := [name for name in wanted if name not in _REWARDS]:
        raise InputError(f"unknown reward {unknown[0]!r}; they are {', '.join(_REWARDS)}")
    return {name: _REWARDS[name] for name in wanted}
