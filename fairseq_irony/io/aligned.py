"""A table for a terminal."""

from collections.abc import Sequence


def aligned_table(rows: Sequence[Sequence[str]]) -> str:
    """Names at the left of the first column, and figures at the right of the others."""
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ([name.ljust(name_width), *map(str.rjust, figures, widths)] for name, *figures in rows)
    return "\n".join("  ".join(cells).rstrip() for cells in lines)
