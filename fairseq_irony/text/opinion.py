"""What the referee says."""

from typing import NamedTuple


class Opinion(NamedTuple):
    """Probabilities. The first two are about a sentence, and the others about a rewrite with its edits marked."""

    off_limits: float
    ironic: float
    right: float  # grammatical, in the asked style, and meaning what its source meant
    keeps_facts: float
