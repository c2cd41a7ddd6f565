"""What runs a checkpoint: ONNX Runtime on a CPU, for the small models that suit 8-bit products, and else torch.

Only `loading` imports torch, which takes seconds. The others do so only if the cache lacks their graphs.
"""
