"""The tasks. Importing this package registers the whole plugin with fairseq."""

from pathlib import Path

import fairseq
from fairseq.utils import import_user_module

from fairseq_irony import criterions, models
from fairseq_irony.checkpoints import guard
from fairseq_irony.tasks import dual_style, text_classification

__all__ = ["criterions", "dual_style", "models", "text_classification"]

# fairseq notes a --user-dir here before it imports it. A program that only uses our API may load
# other fairseq models too, and must keep the stock loader.
_imported = vars(import_user_module).setdefault("memo", set())
if any(Path(path).name == "fairseq_irony" for path in _imported):
    guard.install()
# Or a later --user-dir by name would be refused, as another package of the same name.
_imported.add(str(Path(fairseq.__path__[0], "..", "fairseq_irony")))
