"""A classifier's graphs: one for a batch of passages, and one that joins the passages of each text."""

import json
from typing import Any

import torch

from fairseq_irony.models.classifier import net_input
from fairseq_irony.models.rcnn_roberta import RcnnRoberta
from fairseq_irony.tracing.integers import in_eight_bits
from fairseq_irony.tracing.trace import Tensors, trace

EXAMPLES = ["It is late. We wait.", "Fine."]


def trace_classifier(task: Any, model: RcnnRoberta) -> dict[str, bytes]:
    def judge(inputs: Tensors) -> Tensors:
        of_passages, of_sentences = model(**inputs)
        return {"of_passages": of_passages} | ({} if of_sentences is None else {"of_sentences": of_sentences})

    def join(inputs: Tensors) -> Tensors:
        return {"of_texts": model.join(**inputs)}

    reader = model.reader
    passages = net_input([passage for text in reader.passages(EXAMPLES) for passage in text])
    rows = {"logits": torch.zeros(4, model.classes), "counts": torch.tensor([1, 2, 1])}
    about = {
        "labels": task.labels,
        "threshold": task.threshold,
        "reader": {"window": reader.window, "keep_case": reader.keep_case, "by_sentence": reader.by_sentence},
    }
    return {
        "about.json": json.dumps(about).encode(),
        "tokenizer.json": model.tokenizer.to_str().encode(),
        "passages.onnx": in_eight_bits(trace(model, judge, passages, {})),
        "texts.onnx": trace(torch.nn.Module(), join, rows, {"logits": [0]}).SerializeToString(),
    }
