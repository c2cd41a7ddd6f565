"""The options in a checkpoint's config that point to files of the machine it was trained on."""

import os
import re
from collections.abc import Mapping
from typing import Any

_PATHS = (
    *("data", "sentencepiece_model", "tensorboard_logdir", "embed_path", "bert_path", "writable_words", "start_from"),
    *("save_dir", "judge", "style_classifier", "sentiment_classifiers"),
)
_is_hub_name = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?").fullmatch


def is_folder(backbone: str) -> bool:
    """Whether a backbone's name means a folder, and not a model of Hugging Face."""
    return os.path.isdir(backbone) or not _is_hub_name(backbone)


def anchored(options: Mapping[str, Any]) -> dict[str, Any]:
    """With a backbone's folder as an absolute path. From another directory, a relative one would look like a name."""
    backbone = options.get("backbone")
    return {**options, "backbone": os.path.abspath(backbone)} if backbone and is_folder(backbone) else dict(options)


def without_paths(options: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: None if name in _PATHS else value for name, value in options.items()}
    if "backbone" in kept and is_folder(options["backbone"]):
        kept["backbone"] = ""
    return kept
