"""The Python API. It leaves fairseq's own loading and saving as they are."""
