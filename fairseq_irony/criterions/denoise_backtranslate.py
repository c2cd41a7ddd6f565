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
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from random import Random
from typing import Any, NamedTuple

import torch
from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from fairseq.logging import metrics
from torch import Tensor

from fairseq_irony.criterions.starting_model import divergence, load_start
from fairseq_irony.data.noise import word_noise
from fairseq_irony.data.style_noise import StyleNoise
from fairseq_irony.decoding.sampling import draw, written
from fairseq_irony.errors import InputError
from fairseq_irony.models.dual_model import DualModel, evaluating
from fairseq_irony.text.edits import apply
from fairseq_irony.text.words import BLANK, PLACEHOLDERS
from fairseq_irony.tokens.writer import MASKED, Words

LOSSES = ("denoise", "backtranslate", "style_noise", "pair", "keep", "fill_in", "refill", "rehearse")
Examples = list[tuple[Words, Words]]  # input, and the sentence to write


class Loss(NamedTuple):
    """Summed over some examples."""

    trained: Tensor  # with label smoothing
    logged: Tensor  # without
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
        if self.weights.keys() & {"style_noise", "fill_in", "refill"}:
            self.style_noise = StyleNoise(task.word_samples(), cfg.style_word_ratio)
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
        batch = len(sample["seeds"])
        # A weight below 1 is met by that share of the batch, which saves the time of the rest.
        counts = {name: math.ceil(batch * min(w, 1)) if model.training else batch for name, w in self.weights.items()}
        for style in (0, 1):
            examples = {name: self._short(self._examples(name, model, sample, style, n)) for name, n in counts.items()}
            for name, (loss, nll, tokens) in self._losses(model, examples, style).items():
                # A model can lower its back-translation loss by copying, so that one picks no checkpoint.
                if model.training or name != "backtranslate":
                    total = total + self.weights[name] * batch / counts[name] * loss
                log[f"{name}_loss"] += nll
                log[f"{name}_count"] += len(examples[name])
                log["ntokens"] += tokens
        return total, 2 * batch, log | {"loss": total.detach(), "nsentences": 2 * batch, "sample_size": 2 * batch}

    def _examples(self, name: str, model: DualModel, sample: dict[str, Any], style: int, count: int) -> Examples:
        cfg, lines = self.cfg, sample["lines"][style][:count]

        def noised(noise: Callable[[Words, Random], Words]) -> Examples:
            return [(noise(x, Random(seed + style)), x) for x, seed in zip(lines, sample["seeds"], strict=False)]

        if name == "denoise":
            return noised(lambda x, rng: word_noise(x, rng, cfg.word_delete, cfg.word_duplicate, cfg.word_swap))
        if name == "style_noise":
            return [(noisy, x) for noisy, x in noised(lambda x, rng: self.style_noise(x, style, rng)) if noisy != x]
        if name == "pair":
            return list(sample["pairs"][style][:count])
        if name == "keep":
            return [(x, x) for x in lines]
        if name == "rehearse":  # on lines of the other style. The starting model says what to write.
            return [(x, x) for x in sample["lines"][1 - style][:count]] if model.training else []
        if name in ("fill_in", "refill"):
            blanked: Examples = [(holed, x) for x in lines if (holed := self.style_noise.blanked(x, style)) != x]
            # Until it can fill a blank, it learns that. Validation always refills, so that its loss has one meaning.
            refills = name == "refill" and (model.updates >= cfg.backtranslate_after or not model.training)
            return _refilled(model, blanked, 1 - style) if refills and blanked else blanked
        return (
            list(zip(backtranslate(model, lines, 1 - style), lines, strict=True)) if self.backtranslates(model) else []
        )

    def backtranslates(self, model: DualModel) -> bool:
        return model.updates >= self.cfg.backtranslate_after

    def _short(self, examples: Examples) -> Examples:
        return [(x, y) for x, y in examples if max(len(x), len(y)) <= self.task.settings.max_words]

    def _losses(self, model: DualModel, examples: dict[str, Examples], target: int) -> dict[str, Loss]:
        """Of each name that has examples. Those with the same encoder share a pass, since a small pass is slow."""
        across = {name: its for name, its in examples.items() if its}
        losses: dict[str, Loss] = {}
        if noised := across.pop("denoise", None):
            losses |= self._in_one_pass(model, {"denoise": noised}, target, target)
        if rehearsed := across.pop("rehearse", None):
            losses["rehearse"] = self._rehearse(model, rehearsed, 1 - target, target)
        return losses | self._in_one_pass(model, across, 1 - target, target) if across else losses

    def _in_one_pass(self, model: DualModel, groups: dict[str, Examples], source: int, target: int) -> dict[str, Loss]:
        examples = list(chain.from_iterable(groups.values()))
        targets = model.targets(examples)
        logits = model.teacher_force(model.encode(model.net_input([x for x, _ in examples], source, target)), targets)
        lprobs = logits.float().log_softmax(dim=-1)  # (M, V)
        smoothed = nll = -model.pick(lprobs, targets)  # (M,)
        if smoothing := self.cfg.label_smoothing:
            legal = (logits > MASKED / 2).to(lprobs)
            smoothed = (1 - smoothing) * nll - smoothing * (lprobs * legal).sum(dim=-1) / legal.sum(dim=-1)

        rows = targets.split([len(its) for its in groups.values()])
        tokens = [int(its.ne(model.vocabulary.pad()).sum()) for its in rows]
        parts = zip(groups, smoothed.split(tokens), nll.detach().split(tokens), strict=True)
        return {name: Loss(loss.sum(), plain.sum(), len(loss)) for name, loss, plain in parts}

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
        return Loss(loss, loss.detach(), len(lprobs))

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
        apply(line, model.edits(line, output, [word in PLACEHOLDERS for word in line]))
        for line, output in zip(lines, written(model, tokens), strict=True)
    ]
