"""Public corpora and their download. Nothing here imports torch."""
