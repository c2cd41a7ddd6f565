"""Which model `train` trains, and how fast that is likely to go."""

import string
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import torch

from fairseq_irony.checkpoints import files
from fairseq_irony.checkpoints.paths import is_folder
from fairseq_irony.errors import InputError
from fairseq_irony.models.backbone import load_pretrained
from fairseq_irony.models.dual_seq2seq import AUTO_CLASS
from fairseq_irony.models.precision import has_bfloat16
from fairseq_irony.models.stack import StackConfig
from fairseq_irony.training.material import Material
from fairseq_irony.training.plan import EDITOR, NONE, SEQ2SEQ, Plan
from fairseq_irony.training.run_folder import RunFolder

SMALL, BASE, ENCODER = "google/flan-t5-small", "google/flan-t5-base", "sentence-transformers/all-MiniLM-L6-v2"
_MEGABYTES = {SMALL: 310, BASE: 990, ENCODER: 90}
# Those of flan-t5's tokenizer, listed here so that nothing is downloaded for text that it cannot spell.
_LETTERS = string.ascii_letters + "ÉÎÜßàáâäçèéêîóôöùûüăşţșț"
_SPELLED = 0.98  # the least share of the words

# Words of pairs that one core learns in a second. They decide only sizes and intervals. BASE's was measured on an
# AMD EPYC with bfloat16, and the others are estimates.
_SPEEDS = {SMALL: 200, BASE: 100, ENCODER: 1000, None: 4000}
_GPU_CORES = 50  # what a GPU counts as
_UNPAIRED_COST = 2  # it writes its own inputs, or learns several losses
# The larger backbone is taken if it has time for so many passes, or for so many words.
_PAIRED_PASSES, _UNPAIRED_PASSES, _WORDS = 2, 4, 300_000

# With any of these the user describes an editor, or names the weights to start from.
_OWN_MODEL = {option.name.replace("_", "-") for option in fields(StackConfig)}
_OWN_MODEL |= {"finetune-from-model", "restore-file", "continue-once"}


class Model(NamedTuple):
    arch: str
    backbone: str | None  # a dual_seq2seq's, or the BERT that another model's encoders start from

    @property
    def folder(self) -> str | None:
        """That of a dual_seq2seq's backbone, if it has one. An exported model does not name it."""
        return self.backbone if self.arch == SEQ2SEQ and self.backbone and is_folder(self.backbone) else None

    def options(self) -> dict[str, Any]:
        return {"arch": self.arch, "backbone" if self.arch == SEQ2SEQ else "bert_path": self.backbone}

    def words_in(self, minutes: float, material: Material, plan: Plan) -> float:
        """About how many it learns from in that time."""
        is_seq2seq = self.arch == SEQ2SEQ
        speed = float(_SPEEDS.get(self.backbone or None, _SPEEDS[BASE if is_seq2seq else ENCODER]))
        if torch.cuda.is_available() and plan.user.given("pre-training").get("cpu") is None:
            speed *= _GPU_CORES
        else:
            speed *= torch.get_num_threads() ** 0.75 / (2 if is_seq2seq and not has_bfloat16(torch.empty(0)) else 1)
        return 60 * minutes * speed / (1 if material.pairs_suffice else _UNPAIRED_COST)


def choose_model(plan: Plan, run: RunFolder, material: Material) -> Model:
    given = plan.user.given("pre-training")
    arch = "".join(given.get("arch") or []) or plan.arch
    backbone = "".join(given.get("backbone") or []) or plan.backbone
    if run.is_resumable:
        return _inherited(run.last, arch, backbone, f"{run.path} holds a run of")
    if plan.start:
        model = _inherited(plan.start, arch, backbone, f"{plan.start} is")
        return model if model.arch == SEQ2SEQ else Model(model.arch, None)  # all of its weights are in the checkpoint

    has_own_model = not _OWN_MODEL.isdisjoint(given)
    if backbone == NONE or (has_own_model and not backbone):
        return Model(arch or EDITOR, None)
    if backbone:
        return Model(arch or SEQ2SEQ, backbone)
    if arch == SEQ2SEQ or (not arch and material.share_spelled_by(_LETTERS) >= _SPELLED):
        passes = _PAIRED_PASSES if material.pairs_suffice else _UNPAIRED_PASSES
        wanted = min(_WORDS, passes * 2 * material.lines * material.words_in_a_line)
        has_time = Model(SEQ2SEQ, BASE).words_in(plan.minutes, material, plan) >= wanted
        return Model(SEQ2SEQ, BASE if has_time else SMALL)
    arch = arch or EDITOR
    return Model(arch, ENCODER if arch == EDITOR and material.is_english else None)


def _inherited(checkpoint: Path, arch: str | None, backbone: str | None, subject: str) -> Model:
    """The checkpoint's model. A `backbone` may say where its folder is now, and is checked when it is loaded."""
    saved = files.read(checkpoint)["cfg"]["model"]
    if arch not in (None, saved["_name"]) or (backbone == NONE and saved["_name"] == SEQ2SEQ):
        raise InputError(f"{subject} a {saved['_name']}: leave out --arch and --backbone")
    its_own = saved.get("backbone") or saved.get("bert_path")
    return Model(saved["_name"], its_own if backbone in (None, NONE) else backbone)


def announce(model: Model) -> None:
    """Say what will be trained, and get its backbone now, where the user sees the download."""
    if not model.backbone:
        print(f"Training a {model.arch}.", file=sys.stderr)
        return
    size = f" ({_MEGABYTES[model.backbone]} MB, from Hugging Face)" if model.backbone in _MEGABYTES else ""
    print(f"Training a {model.arch} on {model.backbone}{size}.", file=sys.stderr)
    advice = "give its folder with --backbone; a new run with --backbone none needs no download"
    load_pretrained(model.backbone, AUTO_CLASS if model.arch == SEQ2SEQ else "AutoModel", advice)
