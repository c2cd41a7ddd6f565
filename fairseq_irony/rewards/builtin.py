"""The rewards of Zhu et al. (section 4.2), and those of DualRL (Luo et al. 2019)."""

from torch import Tensor

from fairseq_irony.rewards.registry import Rewrites, register_reward


@register_reward("style")
def irony_reward(batch: Rewrites) -> Tensor:
    """Eq. 5: how much likelier the asked style has become. A copy gets 0."""
    return target_style_reward(batch) - batch.style_probability(batch.sources, batch.target_style)


@register_reward("sentiment")
def sentiment_reward(batch: Rewrites) -> Tensor:
    """Eq. 6: how well a rewrite keeps its source's sentiment, where each style has its own classifier."""
    before = batch.sentiment(batch.sources, batch.source_style)
    return 1 - (before - batch.sentiment(batch.rewrites, batch.target_style)).abs()


@register_reward("target_style")
def target_style_reward(batch: Rewrites) -> Tensor:
    """DualRL's style reward: the probability of the asked style."""
    return batch.style_probability(batch.rewrites, batch.target_style)


@register_reward("round_trip")
def round_trip_reward(batch: Rewrites) -> Tensor:
    """DualRL's content reward: the probability, for each token, that the other direction restores the source."""
    return batch.round_trip().exp()
