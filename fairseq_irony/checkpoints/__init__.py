"""Safe loading and saving: the one place that patches fairseq."""
