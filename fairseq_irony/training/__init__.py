"""The stages of `train`, each a run of fairseq-train with its options as data."""

from fairseq_irony import compat

compat.register()
