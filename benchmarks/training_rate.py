"""fairseq-train, timed over its updates after the third, loading included: training_rate.py OPTIONS..."""

from typing import Any

from fairseq.trainer import Trainer
from fairseq_cli import train
from timing import clock

stock_step = Trainer.train_step
times: list[float] = []


def timed_step(*arguments: Any, **options: Any) -> Any:
    result = stock_step(*arguments, **options)
    times.append(clock())
    return result


if __name__ == "__main__":
    Trainer.train_step = timed_step
    train.cli_main()
    print(f"\nrate {(len(times) - 3) / (times[-1] - times[2])}")  # updates a second
