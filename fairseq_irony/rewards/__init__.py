"""Rewards: plain functions of sources and their rewrites, chosen by name with --rewards."""

from fairseq_irony.rewards import builtin
from fairseq_irony.rewards.registry import Rewrites, register_reward

__all__ = ["Rewrites", "builtin", "register_reward"]
