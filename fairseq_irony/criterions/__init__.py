"""The criterions. Importing this package registers them with fairseq."""

from fairseq_irony.criterions import denoise_backtranslate

__all__ = ["denoise_backtranslate"]
