"""The Python API. Importing it registers the plugin, and leaves fairseq's own loading and saving as they are."""

from fairseq_irony import compat

compat.register()
