"""Every patch of fairseq, and every import hook. docs/architecture.md lists them with their reasons.

Importing this package imports neither torch nor fairseq.
"""

from fairseq_irony.compat.hooks import install, register, watch

__all__ = ["install", "register", "watch"]
