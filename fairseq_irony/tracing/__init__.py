"""From torch's modules to ONNX graphs, so that each model is written once."""
