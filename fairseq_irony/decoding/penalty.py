"""The repetition penalty and the length limit of every search. Each takes numpy's arrays or torch's."""

from typing import Any

from fairseq_irony.tokens.pieces import PAD

REPETITION_PENALTY = 1.0  # nats, by default


def length_limits(sources: Any) -> Any:
    """The most tokens to write, (B,), for padded `sources`, (B, S)."""
    return 2 * (sources != PAD).sum(-1) + 10


def repeats(candidates: Any, written: Any, sources: Any) -> Any:
    """Which `candidates` for the next token, (..., K), the repetition penalty falls on (Zhu et al., section 5.6).

    Those that are in `written`, (..., T), already. But a piece may come as often as its source, (..., S), has it,
    or the second "the" of a sentence could not be copied.
    """

    def times_in(tokens: Any) -> Any:
        return (candidates[..., None] == tokens[..., None, :]).sum(-1)

    return times_in(written) >= times_in(sources).clip(min=1)
