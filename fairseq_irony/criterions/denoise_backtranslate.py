"""Pre-training as in Zhu et al., section 4.1, with more losses that stop the model from copying.

Each loss makes the decoder of a style write a real sentence x of that style. They differ in the input:

    denoise         x with words deleted, duplicated and swapped, through its own encoder (eq. 1, 2)
    backtranslate   the model's own rewrite of x, through the other style's encoder (eq. 3, 4)
    style_noise     x with the other style's typical words, likewise
    pair            the line that x is paired with, likewise
    keep            x itself, likewise: a line that is in the asked style already needs no change
    fill_in         x with blanks for its style's typical words, likewise
    refill          x with those blanks filled by the model in the other style, likewise

One more, rehearse, keeps a fine-tuned model's rewrites of the unpaired text like those of its starting model.
"""

import math
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import torch
from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from fairseq.logging import metrics
from fairseq.utils import apply_to_sample
from torch import Tensor

from fairseq_irony.criterions.starting_model import divergence, load_start
from fairseq_irony.data.lessons import Examples, Lesson, Lessons, Pass, joined
from fairseq_irony.data.style_noise import StyleNoise
from fairseq_irony.decoding.sampling import draw, written
from fairseq_irony.errors import InputError
from fairseq_irony.models.dual_model import DualModel, evaluating
from fairseq_irony.text.edits import apply
from fairseq_irony.text.words import BLANK, PLACEHOLDERS
from fairseq_irony.tokens.arrays import MASKED
from fairseq_irony.tokens.notation import Words

LOSSES = ("denoise", "backtranslate", "style_noise", "pair", "keep", "fill_in", "refill", "rehearse")


class Loss(NamedTuple):
    """Summed over some examples."""

    trained: Tensor  # with label smoothing
    logged: Tensor  # without
    examples: int
    tokens: int


@dataclass
class DenoiseBacktranslateConfig(FairseqDataclass):
    denoise_weight: float = field(default=1.0, metadata={"help": "weight of the denoising loss; 0 skips a loss"})
    backtranslate_weight: float = field(default=1.0, metadata={"help": "weight of the back-translation loss"})
    style_noise_weight: float = field(default=1.0, metadata={"help": "weight of undoing the style-word noise"})
    pair_weight: float = field(default=1.0, metadata={"help": "weight of the loss on pairs, if there are any"})
    keep_weight: float = field(default=1.0, metadata={"help": "weight of leaving alone a line in the asked style"})
    fill_in_weight: float = field(default=0.0, metadata={"help": "weight of filling in a style's typical words"})
    refill_weight: float = field(default=0.0, metadata={"help": "weight of undoing a filling in the other style"})
    rehearse_weight: float = field(default=0.0, metadata={"help": "weight of rewriting as --finetune-from-model does"})
    backtranslate_after: int = field(default=300, metadata={"help": "updates before back-translation and refill start"})
    word_delete: float = field(default=0.1, metadata={"help": "chance that the noise deletes a word"})
    word_duplicate: float = field(default=0.1, metadata={"help": "chance that the noise duplicates a word"})
    word_swap: float = field(default=0.1, metadata={"help": "chance that the noise swaps a word with the next"})
    style_word_ratio: float = field(
        default=3.5, metadata={"help": "a word is typical of a style if it is this many times as frequent there"}
    )
    label_smoothing: float = field(default=0.1, metadata={"help": "probability spread over the legal symbols"})


@register_criterion("denoise_backtranslate", dataclass=DenoiseBacktranslateConfig)
class DenoiseBacktranslate(FairseqCriterion):
    needs_a_weight = True

    def __init__(self, cfg: DenoiseBacktranslateConfig, task: Any) -> None:
        super().__init__(task)
        self.cfg = cfg
        self.weights = {name: weight for name in LOSSES if (weight := getattr(cfg, f"{name}_weight")) > 0}
        if self.needs_a_weight and not self.weights:
            raise InputError("every loss has weight 0, so there is nothing to train")
        needs_typical_words = self.weights.keys() & {"style_noise", "fill_in", "refill"}
        style_noise = StyleNoise(task.word_samples(), cfg.style_word_ratio) if needs_typical_words else None
        rates = cfg.word_delete, cfg.word_duplicate, cfg.word_swap
        self.lessons = Lessons(task.notation, task.settings.max_words, self.weights, rates, style_noise)
        self._start = cache(load_start)  # behind a function, it is in no checkpoint and never in training mode

    def validation_metrics(self, paired: bool) -> dict[str, bool]:
        """What every validation logs, on a split with or without pairs, and whether higher is better."""
        absent = {"pair": not paired, "backtranslate": self.cfg.backtranslate_after > 0, "rehearse": True}
        return dict.fromkeys(["loss", *(f"{name}_loss" for name in self.weights if not absent.get(name))], False)

    def forward(self, model: DualModel, sample: dict[str, Any], reduce: bool = True) -> tuple[Tensor, int, Any]:
        """The weighted sum of the losses, each a sum over sentences, and the number of sentences."""
        # Every rank logs every key, so that the logs can be summed.
        log: dict[str, Any] = {f"{name}_{part}": 0.0 for name in LOSSES for part in ("loss", "count")} | {"ntokens": 0}
        total = 0 * model.trained_weight.sum()  # a batch may have no example, and still needs a gradient
        batch = sample["size"]
        for style, lesson in enumerate(sample["lessons"]):
            for name, loss in self._losses(model, lesson, style).items():
                # A model can lower its back-translation loss by copying, so that one picks no checkpoint.
                if model.training or name != "backtranslate":
                    total = total + self.weights[name] * batch / lesson["lines"][name] * loss.trained
                log[f"{name}_loss"] += loss.logged
                log[f"{name}_count"] += loss.examples
                log["ntokens"] += loss.tokens
        return total, 2 * batch, log | {"loss": total.detach(), "nsentences": 2 * batch, "sample_size": 2 * batch}

    def backtranslates(self, model: DualModel) -> bool:
        return model.updates >= self.cfg.backtranslate_after

    def _losses(self, model: DualModel, lesson: Lesson, target: int) -> dict[str, Loss]:
        """Of each name that has examples."""
        across = lesson["across"]
        if finished := self.lessons.as_pass(self._finished(model, lesson["unfinished"], 1 - target)):
            finished = apply_to_sample(lambda tensor: tensor.to(model.device), finished)
            across = joined(across, finished) if across else finished

        losses: dict[str, Loss] = {}
        for examples, source in (lesson["own"], target), (across, 1 - target):
            if examples:
                losses |= self._in_one_pass(model, examples, source, target)
        if model.training and (rehearsed := lesson["unfinished"].get("rehearse")):
            losses["rehearse"] = self._rehearse(model, rehearsed, 1 - target, target)
        return losses

    def _finished(self, model: DualModel, unfinished: dict[str, Examples], other: int) -> dict[str, Examples]:
        """With the inputs that the model writes for itself, in the `other` style."""
        finished: dict[str, Examples] = {}
        if "backtranslate" in unfinished and self.backtranslates(model):
            lines = [x for x, _ in unfinished["backtranslate"]]
            finished["backtranslate"] = list(zip(backtranslate(model, lines, other), lines, strict=True))
        if blanked := unfinished.get("refill"):
            # Until it can fill a blank, it learns that. Validation always refills, so that its loss has one meaning.
            refills = model.updates >= self.cfg.backtranslate_after or not model.training
            finished["refill"] = _refilled(model, blanked, other) if refills else blanked
        return finished

    def _in_one_pass(self, model: DualModel, examples: Pass, source: int, target: int) -> dict[str, Loss]:
        targets = examples["targets"]
        with model.rounding():
            encoder_out = model.encoder(**examples["source"], source_style=source, target_style=target)
            logits = model.teacher_force(encoder_out, targets)
        lprobs = logits.float().log_softmax(dim=-1)  # (M, V)
        smoothed = nll = -model.pick(lprobs, targets)  # (M,)
        if smoothing := self.cfg.label_smoothing:
            legal = (logits > MASKED / 2).to(lprobs)
            smoothed = (1 - smoothing) * nll - smoothing * (lprobs * legal).sum(dim=-1) / legal.sum(dim=-1)

        sizes = examples["sizes"]
        tokens = [count for _, count in sizes.values()]
        parts = zip(sizes, smoothed.split(tokens), nll.detach().split(tokens), strict=True)
        return {name: Loss(loss.sum(), plain.sum(), *sizes[name]) for name, loss, plain in parts}

    def _rehearse(self, model: DualModel, examples: Examples, source: int, target: int) -> Loss:
        """The divergence from the starting model along that model's own rewrites."""
        if not self.task.cfg.start_from:
            raise InputError("--rehearse-weight needs a starting model: give --finetune-from-model")
        start = self._start(self.task.cfg.start_from, self.task, model)
        net_input = model.net_input([x for x, _ in examples], source, target)
        with torch.no_grad():
            encoder_out = start.encode(net_input)
            tokens = draw(start, encoder_out, greedy=True, must_change=True)
            before = start.teacher_force(encoder_out, tokens).float().log_softmax(dim=-1)
        lprobs = model.teacher_force(model.encode(net_input), tokens).float().log_softmax(dim=-1)
        loss = divergence(before, lprobs).sum()
        return Loss(loss, loss.detach(), len(examples), len(lprobs))

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        """Every loss is logged in bits per sentence."""
        for key, size_key in [("loss", "sample_size"), *((f"{name}_loss", f"{name}_count") for name in LOSSES)]:
            if size := float(sum(log.get(size_key, 0) for log in logging_outputs)):
                nats = float(sum(log.get(key, 0) for log in logging_outputs))
                metrics.log_scalar(key, nats / size / math.log(2), size, round=3)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True


def _refilled(model: DualModel, blanked: Examples, to: int) -> Examples:
    """In training the fillings are drawn at random, or the model would see only the commonest word for each blank."""
    filled = backtranslate(model, [holed for holed, _ in blanked], to, greedy=not model.training)
    return [([word for word in line if word != BLANK], x) for line, (_, x) in zip(filled, blanked, strict=True)]


@torch.no_grad()
def backtranslate(model: DualModel, lines: list[Words], to: int, greedy: bool = True) -> list[Words]:
    """Rewrites by the model as it is now, without dropout or gradients."""
    with evaluating(model):
        tokens = draw(model, model.encode(model.net_input(lines, 1 - to, to)), greedy, must_change=True)
    return [
        apply(line, model.notation.edits(line, output, [word in PLACEHOLDERS for word in line]))
        for line, output in zip(lines, written(model, tokens), strict=True)
    ]
