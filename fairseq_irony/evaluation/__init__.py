"""Scores of a model's outputs. Those of rewrites need no torch: their judges are passed in as functions."""
