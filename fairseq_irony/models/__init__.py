"""The architectures. Importing this package registers them with fairseq."""

from fairseq_irony.models import dual_editor, dual_seq2seq, dual_transformer, rcnn_roberta, text_cnn, text_lstm

__all__ = ["dual_editor", "dual_seq2seq", "dual_transformer", "rcnn_roberta", "text_cnn", "text_lstm"]
