"""The Python API. Importing it loads fairseq without its warnings or its hold on the root logger."""

import logging
import warnings

_placeholder = logging.NullHandler()
logging.root.addHandler(_placeholder)  # with a handler in place, fairseq's basicConfig does nothing
try:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import fairseq_irony.tasks  # noqa: F401
finally:
    logging.root.removeHandler(_placeholder)
