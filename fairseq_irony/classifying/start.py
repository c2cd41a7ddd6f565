"""What a classifier takes from the one that it is fine-tuned from."""

from pathlib import Path
from typing import Any

from fairseq_irony.checkpoints import files
from fairseq_irony.checkpoints.loading import check_task
from fairseq_irony.errors import InputError
from fairseq_irony.models.implied import adopt, defaults_of

_FIXED = ("_dim", "_units", "_rank", "filters", "filter_widths", "plain_head")  # how the names of sizes end
_INHERITED = ("backbone", "keep_case", "max_positions", "by_sentence", "pool_first_token")  # unless they are given


def from_classifier(path: Path, model_cfg: Any) -> dict[str, Any]:
    """Its task's state, with the labels, the vocabulary and any backbone's files. It also sets `model_cfg`."""
    saved = files.load(path)
    check_task(str(path), saved, "text_classification")
    theirs, defaults = saved["cfg"].model, defaults_of(model_cfg)
    if theirs._name != model_cfg._name:
        raise InputError(f"{path} is a {theirs._name}, so it cannot be fine-tuned with --arch {model_cfg._name}")
    adopt(model_cfg, {name: value for name, value in theirs.items() if name.endswith(_FIXED)}, path)
    for name in _INHERITED:
        if name in defaults and model_cfg[name] == defaults[name]:
            model_cfg[name] = theirs[name]
    return dict(saved["task_state"])
