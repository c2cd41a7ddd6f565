"""The architectures. Importing this package registers them with fairseq."""

from fairseq_irony.models import dual_editor, dual_transformer

__all__ = ["dual_editor", "dual_transformer"]
