"""The tasks. Importing this package registers the whole plugin with fairseq."""

from fairseq_irony import criterions, models, optim
from fairseq_irony.tasks import dual_style, text_classification

__all__ = ["criterions", "dual_style", "models", "optim", "text_classification"]
