"""The criterions. Importing this package registers them with fairseq."""

from fairseq_irony.criterions import classification, denoise_backtranslate, style_reinforce

__all__ = ["classification", "denoise_backtranslate", "style_reinforce"]
