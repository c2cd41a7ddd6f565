"""One graph in ONNX Runtime."""

from collections.abc import Mapping

import onnxruntime

from fairseq_irony.tokens.arrays import Array

onnxruntime.disable_telemetry_events()
_ERRORS_ONLY = 3


class Graph:
    """It runs on the thread that calls it, and several may call it at once."""

    def __init__(self, serialised: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        options.log_severity_level = _ERRORS_ONLY
        self._session = onnxruntime.InferenceSession(serialised, options, ["CPUExecutionProvider"])
        self._session._model_bytes = None  # a second copy of the weights, kept only to change the provider
        self.inputs = [value.name for value in self._session.get_inputs()]
        self.outputs = [value.name for value in self._session.get_outputs()]

    def __call__(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        """It takes those of `arrays` that it needs."""
        results = self._session.run(None, {name: arrays[name] for name in self.inputs})
        return dict(zip(self.outputs, results, strict=True))
