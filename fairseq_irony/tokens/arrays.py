"""What every engine's arrays have in common."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
MASKED = -1e4  # the logit of a symbol that is not legal. With -inf, a beam that has no legal one would turn into NaN
