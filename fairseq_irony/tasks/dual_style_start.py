"""What a new rewriter starts from: an earlier rewriter, or a BERT's layers and a file of embeddings."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_irony.checkpoints import files
from fairseq_irony.checkpoints.loading import check_task
from fairseq_irony.data.folder import DataFolder
from fairseq_irony.errors import InputError
from fairseq_irony.models.implied import adopt, defaults_of
from fairseq_irony.text.settings import Settings, uses_english

logger = logging.getLogger(__name__)

_SIZES = ("_layers", "_dim", "_heads", "_layout", "_rank")  # how the names of the options that the weights fix end


class Start(NamedTuple):
    """Before the task's options change any of it."""

    settings: Settings
    pieces: list[str]
    sentencepiece_model: bytes
    chooser: bytes | None = None


def from_data(data: DataFolder) -> Start:
    english = data.manifest.get("english", uses_english("auto", data.styles))
    return Start(Settings(data.styles, english), data.vocabulary.pieces, data.vocabulary.sentencepiece_model)


def from_rewriter(path: Path, data: DataFolder, model_cfg: Any) -> Start:
    """It also sets the sizes in `model_cfg`. Binarised text is lossless, so any vocabulary can respell it."""
    saved = files.load(path)
    check_task(str(path), saved, "dual_style")
    theirs = saved["cfg"].model
    if theirs._name != model_cfg._name:
        raise InputError(f"{path} is a {theirs._name}, so it cannot be fine-tuned with --arch {model_cfg._name}")
    sizes = {name: value for name, value in theirs.items() if name.endswith(_SIZES) and value is not None}
    adopt(model_cfg, sizes, path)
    if "integer_products" in theirs:
        model_cfg.integer_products |= theirs.integer_products
    if "backbone" in theirs and model_cfg.backbone == defaults_of(model_cfg)["backbone"]:
        model_cfg.backbone = theirs.backbone  # any other is the folder that it has moved to
    if model_cfg.get("bert_path") or model_cfg.get("embed_path"):
        logger.warning(f"all weights come from {path}, and none from --bert-path or --embed-path")

    state = saved["task_state"]
    settings = Settings(**state["settings"])
    if tuple(settings.styles) != data.styles:
        raise InputError(f"{path} was trained with --styles {','.join(settings.styles)}")
    english = from_data(data).settings.english
    if english != uses_english("auto", data.styles):  # so `binarize` was asked for these rules
        settings = replace(settings, english=english)
    logger.info(f"the sizes, vocabulary and settings come from {path}")
    return Start(settings, state["pieces"].split("\n"), state["sentencepiece"], state.get("chooser"))
