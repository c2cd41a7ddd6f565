"""From words to the arrays that a model takes, and back. It needs no torch, so every engine shares it."""
