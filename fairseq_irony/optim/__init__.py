"""Learning-rate schedulers. Importing this package registers them with fairseq."""

from fairseq_irony.optim import timed_decay

__all__ = ["timed_decay"]
