"""What the user asked of `train`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fairseq_irony.errors import InputError
from fairseq_irony.rewards.registry import find_rewards
from fairseq_irony.training.options import UserOptions

ARCHITECTURES = SEQ2SEQ, EDITOR, TRANSFORMER = "dual_seq2seq", "dual_editor", "dual_transformer"
NONE = "none"  # as --backbone or --rewards


@dataclass(frozen=True)
class Plan:
    """None leaves a choice to `train`."""

    styles: tuple[str, str]
    english: bool
    vocab_size: int
    minutes: float
    arch: str | None = None
    backbone: str | None = None
    rewards: str | None = None  # names, or NONE
    start: Path | None = None  # the rewriter to adapt
    user: UserOptions = field(default_factory=UserOptions)
    task_options: Mapping[str, Any] = field(default_factory=dict)  # more options for the rewriter's stages

    def __post_init__(self) -> None:
        if self.arch not in (None, *ARCHITECTURES):
            raise InputError(f"a rewriter's --arch is one of {', '.join(ARCHITECTURES)}, not {self.arch!r}")
        if self.arch == SEQ2SEQ and self.backbone == NONE:
            raise InputError("--arch dual_seq2seq needs a --backbone")
        if self.rewards == NONE:
            self.user.check_no_reward_options()
        elif self.rewards:
            find_rewards(self.rewards)
