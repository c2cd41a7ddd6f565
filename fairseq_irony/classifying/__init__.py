"""Classifiers at work: their data, texts to verdicts, calibration and scores."""
