"""A classifier as files that onnxruntime and tokenizers run by themselves: `export --onnx`."""

import json
from pathlib import Path
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from fairseq_irony.atomic import replacing_files
from fairseq_irony.errors import InputError
from fairseq_irony.models.classifier import Classifier
from fairseq_irony.models.small_classifier import SmallClassifier
from fairseq_irony.tokens.pieces import EOS, SPECIAL, Pieces
from fairseq_irony.tracing.integers import in_eight_bits
from fairseq_irony.tracing.trace import Tensors, trace

MODEL, TOKENIZER, LABELS = "model.onnx", "tokenizer.json", "labels.json"
_MOST_BYTES = 1 << 31  # in an ONNX file

# `text.view`, as far as a tokenizer's own steps can follow it.
_REPLACED = {
    "&lt;": "<",
    "&gt;": ">",
    "&quot;": '"',
    "&#39;|’": "'",
    "&amp;": "&",
    r"""(?:[A-Za-z]{3,8}://|www\.[^\s/]*/)[^\s<>]*[^\s<>.,;:!?)"'”]""": "http",
    r"(?<!\w)@\w+": "@user",
    r"\s+": " ",
}
_WORD = r"[@#\p{Sc}]?\w+(?:(?:['-]|\.(?=\w)|(?<=\d)[,:/](?=\d))\w+)*(?:(?<=\d)%)?|(\p{P})\1*|\S"


def export_standalone(task: Any, model: Classifier, folder: Path, eight_bits: bool) -> None:
    if sum(weight.nbytes for weight in model.parameters()) >= _MOST_BYTES:
        raise InputError("this classifier is too large for one ONNX file, which holds 2 GB")
    is_earlier_export = (folder / LABELS).is_file() and (folder / MODEL).is_file()
    with replacing_files(folder, [MODEL, TOKENIZER, LABELS] if is_earlier_export else []) as scratch:
        graph = _graph(model, has_labels=bool(task.labels))
        (scratch / MODEL).write_bytes(in_eight_bits(graph) if eight_bits else graph.SerializeToString())
        _tokenizer(model).save(str(scratch / TOKENIZER))
        about = {"labels": task.labels} | ({"threshold": task.threshold} if len(task.labels) == 2 else {})
        (scratch / LABELS).write_text(json.dumps(about, ensure_ascii=False), "utf-8")


def _graph(model: Classifier, has_labels: bool) -> Any:
    def classify(inputs: Tensors) -> Tensors:
        logits, _ = model(inputs["input_ids"], inputs["attention_mask"].sum(dim=1))
        return {"probabilities": logits.softmax(dim=1), "logits": logits} if has_labels else {"scores": logits[:, 0]}

    example = {"input_ids": torch.full((2, 3), len(SPECIAL)), "attention_mask": torch.tensor([[1, 1, 1], [1, 1, 0]])}
    return trace(model, classify, example, {name: [0] for name in ("probabilities", "logits", "scores")})


def _tokenizer(model: Classifier) -> Any:
    """It sees a text as the model does, pads a batch, and cuts a text to the model's window."""
    if isinstance(model, SmallClassifier):
        tokenizer = _from_pieces(model.vocabulary)
    else:
        tokenizer = Tokenizer.from_str(model.tokenizer.to_str())
    steps = [normalizers.NFC(), *(normalizers.Replace(Regex(old), new) for old, new in _REPLACED.items())]
    steps += [normalizers.Strip()] if model.reader.keep_case else [normalizers.Strip(), normalizers.Lowercase()]
    tokenizer.normalizer = normalizers.Sequence([*steps, *filter(None, [tokenizer.normalizer])])
    tokenizer.enable_padding()  # the model goes by the mask, so any symbol will do
    tokenizer.enable_truncation(model.reader.window)
    return tokenizer


def _from_pieces(vocabulary: Pieces) -> Any:
    """sentencepiece's BPE joins the two neighbours that make the earliest of its pieces."""
    learned = {piece for piece in vocabulary.pieces if not piece.startswith("<0x")}
    merges = [
        (piece[:cut], piece[cut:])
        for piece in vocabulary.pieces
        for cut in range(1, len(piece))
        if {piece, piece[:cut], piece[cut:]} <= learned
    ]
    indices = {symbol: index for symbol, index in vocabulary.indices.items() if index < vocabulary.first_from}
    tokenizer = Tokenizer(models.BPE(indices, merges, byte_fallback=True))
    words = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Split(Regex(_WORD), "isolated")]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*words, pre_tokenizers.Metaspace()])
    tokenizer.post_processor = processors.TemplateProcessing(f"$A {SPECIAL[EOS]}", special_tokens=[(SPECIAL[EOS], EOS)])
    return tokenizer
