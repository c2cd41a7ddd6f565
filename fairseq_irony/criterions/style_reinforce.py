"""The reward stage of Zhu et al. (sections 4.2 and 4.3), in both directions in every update.

The model samples rewrites of real lines, and those that earn more than their fellows become likelier.
Shapes: N samples, T target tokens, M tokens in all, V symbols.
"""

from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Optional

import torch
from fairseq.criterions import register_criterion
from fairseq.logging import metrics
from omegaconf import II
from torch import Tensor

from fairseq_irony import pretrained
from fairseq_irony.classifying.frozen import load_frozen
from fairseq_irony.criterions.denoise_backtranslate import DenoiseBacktranslate, DenoiseBacktranslateConfig
from fairseq_irony.criterions.starting_model import divergence
from fairseq_irony.decoding.proposals import edited_text
from fairseq_irony.decoding.sampling import draw, written
from fairseq_irony.errors import InputError
from fairseq_irony.models.dual_model import DualModel, evaluating
from fairseq_irony.rewards import Rewrites
from fairseq_irony.rewards.overall import overall_reward
from fairseq_irony.rewards.registry import find_rewards
from fairseq_irony.text import words
from fairseq_irony.text.edits import apply
from fairseq_irony.text.settings import IRONY
from fairseq_irony.tokens.notation import Words


@dataclass
class StyleReinforceConfig(DenoiseBacktranslateConfig):
    rewards: Optional[str] = field(
        default=None, metadata={"help": "as A,B,... (default: style,sentiment for irony, and else style,round_trip)"}
    )
    style_classifier: Optional[str] = field(
        default=None, metadata={"help": "a checkpoint whose labels are the styles, or `default`"}
    )
    sentiment_classifiers: Optional[str] = field(
        default=None, metadata={"help": "a checkpoint for each style, in order, as A.pt,B.pt (default: the bundled)"}
    )
    reward_beta: float = field(default=0.5, metadata={"help": "beta of the harmonic mean (eq. 7)"})
    reward_samples: int = field(default=4, metadata={"help": "rewrites of each line; they are one another's baseline"})
    pull_weight: float = field(default=0.05, metadata={"help": "weight of the KL divergence from the starting model"})
    backtranslate_every: int = field(default=200, metadata={"help": "updates between back-translations (p)"})
    printed_mean: bool = field(default=False, metadata={"help": "eq. 7 as printed, with its pole"})
    printed_loss: bool = field(default=False, metadata={"help": "eq. 8 as printed: a probability, and no baseline"})
    start_from: Optional[str] = II("checkpoint.finetune_from_model")

    denoise_weight: float = field(default=0.0, metadata={"help": "weight of the denoising loss"})
    style_noise_weight: float = field(default=0.0, metadata={"help": "weight of undoing the style-word noise"})
    pair_weight: float = field(default=0.1, metadata={"help": "weight of the loss on pairs, if there are any"})
    keep_weight: float = field(default=0.1, metadata={"help": "weight of leaving alone a line in the asked style"})
    backtranslate_after: int = field(default=0, metadata={"help": "updates before back-translation starts"})


@register_criterion("style_reinforce", dataclass=StyleReinforceConfig)
class StyleReinforce(DenoiseBacktranslate):
    cfg: StyleReinforceConfig
    needs_a_weight = False

    def __init__(self, cfg: StyleReinforceConfig, task: Any) -> None:
        super().__init__(cfg, task)
        styles = task.settings.styles
        irony = set(styles) == set(IRONY)
        self.rewards = find_rewards(cfg.rewards or ("style,sentiment" if irony else "style,round_trip"))
        if min(cfg.reward_samples, cfg.backtranslate_every) < 1:
            raise InputError("--reward-samples and --backtranslate-every are at least 1")
        given = cfg.sentiment_classifiers.split(",") if cfg.sentiment_classifiers else []
        self.sentiment_paths = dict(zip(styles, given, strict=False)) if given else pretrained.SENTIMENT
        if cfg.style_classifier and pretrained.classifier_path(cfg.style_classifier).resolve() == pretrained.DETECTOR:
            task.cfg.judge = task.cfg.judge or "large"  # a policy learns to fool the classifier that rewards it
        self._classifier = cache(load_frozen)  # behind a function, like the starting model

    def validation_metrics(self, paired: bool) -> dict[str, bool]:
        losses = super().validation_metrics(paired)
        losses.pop("backtranslate_loss", None)
        parts = [*self.rewards, "pull"] if self.cfg.pull_weight else self.rewards
        return losses | dict.fromkeys(["reward", *(f"reward_{name}" for name in parts)], True)

    def forward(self, model: DualModel, sample: dict[str, Any], reduce: bool = True) -> tuple[Tensor, int, Any]:
        total, size, log = super().forward(model, sample)
        count = self.cfg.reward_samples if model.training else 1
        log |= {"reward_count": size * count}
        with evaluating(model):  # with dropout, it would not be the same policy that samples and that learns
            for to in (0, 1):
                loss, values = self._reinforce(model, sample["texts"][1 - to], to, count)
                total = total + loss
                log |= {key: log.get(key, 0) + value.detach().sum() for key, value in values.items()}
        return total, size, log | {"loss": total.detach()}

    def backtranslates(self, model: DualModel) -> bool:
        return model.training and super().backtranslates(model) and not model.updates % self.cfg.backtranslate_every

    def _reinforce(self, model: DualModel, texts: list[str], to: int, count: int) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss, summed over `texts`, and what to log of each sample."""
        cfg = self.cfg
        lines = [words.split(text, self.task.settings.english) for text in texts]
        protected = [[word.protected for word in line] for line in lines]
        net_input = model.net_input(list(map(words.forms, lines)), 1 - to, to, protected)
        encoder_out = model.encode(net_input, count)
        tokens = draw(model, encoder_out)  # (N, T)
        lprobs = model.teacher_force(encoder_out, tokens).float().log_softmax(dim=-1)  # (M, V)
        log_p = model.sum_by_row(tokens, model.pick(lprobs, tokens))  # (N,)

        values = self._judge(model, texts, lines, written(model, tokens), to)
        parts = [values[f"reward_{name}"] for name in self.rewards]
        reward = values["reward"] = overall_reward(parts, cfg.reward_beta, cfg.printed_mean)
        loss = -reward * log_p.exp() if cfg.printed_loss else -advantages(reward, count) * log_p  # eq. 8
        if cfg.pull_weight:
            if not cfg.start_from:
                raise InputError("the pull needs a starting model: give --finetune-from-model, or --pull-weight 0")
            with torch.no_grad():
                start = self._start(cfg.start_from, self.task, model)
                before = start.teacher_force(start.encode(net_input, count), tokens).float().log_softmax(dim=-1)
            values["reward_pull"] = -model.sum_by_row(tokens, divergence(lprobs, before))
            loss = loss - cfg.pull_weight * values["reward_pull"]
        return loss.sum() / count, values

    @torch.no_grad()
    def _judge(
        self, model: DualModel, texts: list[str], lines: list[list[words.Word]], outputs: list[list[int]], to: int
    ) -> dict[str, Tensor]:
        """Each reward of each sample, and whether it is a copy. Rewards see the text that a user would get."""
        settings, device, count = self.task.settings, model.device, len(outputs) // len(texts)
        sources, rewrites, returns = [], [], []
        for row, output in enumerate(outputs):
            text, line = texts[row // count], lines[row // count]
            forms = words.forms(line)
            edits = model.notation.edits(forms, output, [word.protected for word in line]) if line else []
            sources.append(text)
            rewrites.append(edited_text(text, line, edits, settings))
            returns.append((apply(forms, edits)[: settings.max_words], forms))
        batch = Rewrites(
            *(sources, rewrites, settings.styles[1 - to], settings.styles[to]),
            style_probability=partial(self._style_probability, device),
            sentiment=partial(self._sentiment, device),
            round_trip=partial(_round_trip, model, returns, to),
        )
        values = {"reward_unchanged": torch.tensor([a == b for a, b in zip(sources, rewrites, strict=True)]).to(device)}
        for name, reward in self.rewards.items():
            value = values[f"reward_{name}"] = torch.as_tensor(reward(batch)).to(device, torch.float32)
            if value.shape != (len(rewrites),) or not value.isfinite().all():
                raise InputError(f"the reward {name!r} must give one finite number for each rewrite")
        return values

    def _style_probability(self, device: torch.device, texts: Words, style: str) -> Tensor:
        if not self.cfg.style_classifier:
            raise InputError("the style reward needs --style-classifier: a checkpoint whose labels are the styles")
        classifier = self._classifier(pretrained.classifier_path(self.cfg.style_classifier), device)
        label = classifier.label_for(style)
        return torch.tensor([verdict.probabilities.get(label, 0.0) for verdict in classifier.detect(texts)])

    def _sentiment(self, device: torch.device, texts: Words, style: str) -> Tensor:
        if style not in self.sentiment_paths:
            raise InputError(f"the sentiment reward has no classifier for {style}: give two as --sentiment-classifiers")
        return torch.tensor(self._classifier(self.sentiment_paths[style], device).standardised(texts))

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        """Rewards are means over samples. `pull` is in nats, and `unchanged_samples` a percentage."""
        super().reduce_metrics(logging_outputs)
        total = {key: float(sum(log[key] for log in logging_outputs)) for key in logging_outputs[0] if "reward" in key}
        count = total.pop("reward_count")
        total["unchanged_samples"] = 100 * total.pop("reward_unchanged")
        for key, value in total.items():
            metrics.log_scalar(key, value / count, count, round=4)


def advantages(rewards: Tensor, count: int) -> Tensor:
    """Each reward less the mean of the other samples of its line, or of the batch if a line has only one."""
    groups = rewards.view(-1, count if count > 1 else len(rewards))
    others = (groups.sum(dim=1, keepdim=True) - groups) / max(groups.size(1) - 1, 1)
    return (groups - others).flatten()


def _round_trip(model: DualModel, returns: list[tuple[list[str], list[str]]], came_to: int) -> Tensor:
    lengths = [len(model.notation.target_tokens(*example)) for example in returns]
    return torch.tensor(model.lprobs_of(returns, 1 - came_to)) / torch.tensor(lengths)
