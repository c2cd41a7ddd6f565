"""A learning rate that reaches 0 just as the run ends, by --max-update or by --stop-time-hours.

fairseq's own schedulers must be told the number of updates, and a run that is limited by time cannot know it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from fairseq.dataclass import FairseqDataclass
from fairseq.optim.lr_scheduler import FairseqLRScheduler, register_lr_scheduler
from omegaconf import II

from fairseq_irony.errors import InputError


@dataclass
class TimedDecayConfig(FairseqDataclass):
    warmup_updates: int = field(default=0, metadata={"help": "updates over which the rate rises"})
    lr: list[float] = II("optimization.lr")
    max_update: int = II("optimization.max_update")
    stop_time_hours: float = II("optimization.stop_time_hours")


@register_lr_scheduler("timed_decay", dataclass=TimedDecayConfig)
class TimedDecay(FairseqLRScheduler):
    def __init__(self, cfg: TimedDecayConfig, optimizer: Any) -> None:
        super().__init__(cfg, optimizer)
        if not (cfg.max_update or cfg.stop_time_hours):
            raise InputError("--lr-scheduler timed_decay needs an end: give --max-update or --stop-time-hours")
        # Seconds of training. `compat.resuming` puts in the trainer's clock, which counts earlier runs too, and which
        # all processes share.
        self.clock: Callable[[], float] = lambda: 0.0

    def step_update(self, num_updates: int) -> float:
        cfg = self.cfg
        spent = max(_share(num_updates, cfg.max_update), _share(self.clock() / 3600, cfg.stop_time_hours))
        warmed = (num_updates + 1) / (cfg.warmup_updates + 1)
        rate: float = cfg.lr[0] * max(0.0, min(warmed, 1 - spent))
        self.optimizer.set_lr(rate)
        return rate


def _share(used: float, limit: float) -> float:
    """A limit of 0 is none."""
    return used / limit if limit else 0.0
