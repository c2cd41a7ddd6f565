"""Words and their spans, and edits between two texts. Nothing here imports torch."""
