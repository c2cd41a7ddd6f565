"""Reading a checkpoint without running anything in it, and writing one to share."""

import math
import pickle
import warnings
from json import JSONDecodeError
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import torch

from fairseq_irony.atomic import check_replaceable, replacing
from fairseq_irony.checkpoints import config, int8, paths, sanity
from fairseq_irony.errors import InputError

# Older ones open as they are. 5 has no `round_trip`, 4 no `taste`, 3 cannot read `by_sentence`,
# 2 cannot be `refereed`, and 1 has no 8-bit weights, writable words or threshold.
FORMAT = 6

# Some of fairseq's own models and criterions pass a string from the config to `eval`, so loading
# with weights_only is not enough: a checkpoint may name only these.
TRUSTED = {
    "task": ("dual_style", "text_classification", "sentence_prediction"),
    "model": ("dual_editor", "dual_seq2seq", "dual_transformer", "rcnn_roberta", "text_cnn", "text_lstm"),
    "criterion": ("denoise_backtranslate", "style_reinforce", "classification", "sentence_prediction"),
}


def require_file(path: str | Path) -> None:
    if not Path(path).is_file():
        raise InputError(f"{path}: {'a folder, not a checkpoint' if Path(path).is_dir() else 'no such checkpoint'}")


def read(path: str | Path) -> dict[str, Any]:
    """The checkpoint's contents, on the CPU, once they are known to be safe."""
    require_file(path)
    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            if ZipFile(file).testzip():  # torch ignores the archive's checksums
                raise BadZipFile
            file.seek(0)
            state = torch.load(file, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError:
            raise InputError(f"{path}: holds more than weights and plain values; nothing in it was run") from None
        except Exception:  # torch raises a dozen types for broken archives
            raise InputError(f"{path}: damaged, incomplete or not a checkpoint") from None
    try:
        names = {group: state["cfg"][group]["_name"] for group in TRUSTED}
        foreign = [f"{group} {name!r}" for group, name in names.items() if name not in TRUSTED[group]]
        if foreign:
            raise InputError(f"{path}: not a fairseq-irony checkpoint: it names the {foreign[0]}")
        if names["task"] != "sentence_prediction" and state["task_state"]["format"] > FORMAT:
            raise InputError(f"{path}: checkpoint format {state['task_state']['format']} needs a newer fairseq-irony")
        state["model"] = int8.unpacked(state["model"])
        if "int8" in (model := state["cfg"]["model"]):  # the option's name in older checkpoints
            model["integer_products"] = model.pop("int8")
        if model.get("plain_head"):  # a head that was trained before the option existed read the first token
            model.setdefault("pool_first_token", True)
        sanity.check(state, path)
    except (KeyError, TypeError, IndexError, AttributeError, RuntimeError, JSONDecodeError):
        raise InputError(f"{path}: not a fairseq-irony checkpoint") from None
    # Legacy `args` would replace the checked config, and OmegaConf would resolve ${...} in it.
    if state.get("args") is not None or "${" in repr(state["cfg"]):
        raise InputError(f"{path}: its config holds more than plain values")
    return dict(state)


def load(path: str | Path, arg_overrides: dict[str, Any] | None = None, **_: Any) -> dict[str, Any]:
    """A safe `fairseq.checkpoint_utils.load_checkpoint_to_cpu`."""
    state = read(path)
    state["cfg"] = config.restored(state["cfg"], arg_overrides)
    return state


def updates_of(state: dict[str, Any]) -> int:
    """How many updates a checkpoint was trained for."""
    return int(state["optimizer_history"][-1]["num_updates"])


def validation_loss(checkpoint: Path) -> float:
    """Infinite if the run did not validate when it saved this, or went by another metric."""
    state = read(checkpoint)
    loss = state["extra_state"].get("val_loss")
    is_known = loss is not None and state["cfg"]["checkpoint"]["best_checkpoint_metric"] == "loss"
    return float(loss) if is_known else math.inf


def export(
    checkpoint: Path,
    out: Path,
    bits: int = 32,
    changed: dict[str, torch.Tensor] | None = None,
    task_state: dict[str, Any] | None = None,
) -> None:
    """Copy a training checkpoint without its optimiser state or the paths of the machine it ran on.

    `changed` weights and `task_state` entries take the place of the checkpoint's own.
    """
    state = read(checkpoint)
    check_not_over(checkpoint, out)
    check_replaceable(out, "an exported model", _is_exported)
    weights = state["model"] | (changed or {})
    if bits == 8:
        weights = int8.packed(weights)
    elif bits == 16:
        weights = {name: tensor.half() if tensor.is_floating_point() else tensor for name, tensor in weights.items()}
    if name := sanity.first_not_finite(weights):
        raise InputError(f"{checkpoint}: the weights of {name} would not be finite in {bits} bits")
    state["cfg"]["task"] = config.fresh_options(state["cfg"]["task"])
    slim = {
        "cfg": {group: paths.without_paths(state["cfg"][group]) for group in TRUSTED},
        "model": _shared(weights),
        "task_state": state["task_state"] | {"format": FORMAT} | (task_state or {}),
        # --finetune-from-model reads these two.
        "optimizer_history": state["optimizer_history"][-1:],
        "extra_state": {"train_iterator": {"epoch": 1, "iterations_in_epoch": 0}},
    }
    save(slim, out)


def check_not_over(checkpoint: Path, out: Path) -> None:
    require_file(checkpoint)
    if out.exists() and out.samefile(checkpoint):
        raise InputError(f"{out}: exporting over the checkpoint would lose its training state; choose another --out")


def _is_exported(path: Path) -> bool:
    try:
        return "metrics" not in read(path)["extra_state"]  # the trainer always saves its meters
    except (InputError, KeyError):
        return False


def save(state: dict[str, Any], path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        try:
            torch.save(state, file)
        except RuntimeError as error:  # torch hides a full disk behind "unexpected pos"
            raise (error.__context__ or error) from None


def _shared(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Equal tensors as one, which torch stores once. A tied weight has several names."""
    first: dict[Any, torch.Tensor] = {}
    return {name: first.setdefault((t.shape, t.dtype, t.numpy().tobytes()), t) for name, t in weights.items()}
