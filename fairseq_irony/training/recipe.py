"""The stages of a run and their options, fitted to the model, the data and the time."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

import tomli

from fairseq_irony.training.choice import Model
from fairseq_irony.training.material import Material
from fairseq_irony.training.options import Options, as_options, stage_options
from fairseq_irony.training.plan import NONE, SEQ2SEQ, Plan

_RECIPES = Path(__file__).with_name("recipes.toml")
_CLASSIFIER_SHARE, _REWARDS_SHARE = 0.05, 0.35  # of the time; the first is for each
_LINES_FOR_REWARDS = 2000  # of each style; a classifier that learned from fewer is too easy to fool
_CLASSIFIER_LINES_IN_AN_UPDATE = 25  # of each style
_BATCH_WORDS = 200  # in each direction, for a dual_seq2seq
_FEW_PAIRS = 2000
_FEW_UPDATES = 300  # a short run on them takes smaller batches, to make so many
_DECAYING_PASSES = 3  # adapters overfit soon
_MOST_PASSES = 30  # over pairs; validation has stopped improving by then
_ADAPTING_PASSES, _ADAPTING_UPDATES = 20, 500  # whichever is more
_VALIDATIONS = 8  # in a run, at least


@dataclass(frozen=True)
class Recipe:
    plan: Plan
    model: Model
    material: Material
    has_rewarded: bool  # the run reached its reward stage earlier

    @property
    def rehearses(self) -> bool:
        """Whether it learns pairs, and holds on to the starting model's rewrites of the unpaired text."""
        return bool(self.plan.start and self.material.pairs and self.material.unpaired)

    @property
    def learns_only_pairs(self) -> bool:
        return self.material.pairs_suffice or self.rehearses

    @property
    def is_new_on_few_pairs(self) -> bool:
        """Whether new adapters learn from a few pairs alone, which takes only some hundred updates."""
        is_new = self.model.arch == SEQ2SEQ and not self.plan.start
        return is_new and self.learns_only_pairs and self.material.pairs <= _FEW_PAIRS

    @property
    def fills_in(self) -> bool:
        return self.model.arch == SEQ2SEQ and not self.learns_only_pairs

    @property
    def has_rewards(self) -> bool:
        """Unasked, only for a model that has neither pairs nor pretrained weights, and so little to lose."""
        if self.plan.rewards:
            return self.plan.rewards != NONE
        is_from_nothing = not (self.model.backbone or self.plan.start or self.learns_only_pairs)
        can_help = is_from_nothing and self.material.unpaired >= _LINES_FOR_REWARDS
        return can_help or self.has_rewarded or bool(self.plan.user.reward_options())

    @property
    def has_chooser(self) -> bool:
        """Whether it trains a classifier to choose among the rewrites. A few pairs leave a starting model its own."""
        return self.model.arch == SEQ2SEQ and not (self.plan.start and self.learns_only_pairs)

    @property
    def has_classifier(self) -> bool:
        return self.has_chooser or self.has_rewards

    @property
    def has_judge(self) -> bool:
        """Without references, the report needs one. An editor under --rewards none does without."""
        may_take_time = self.has_chooser or self.plan.rewards != NONE
        return self.has_rewards or (may_take_time and not self.material.validates_on_pairs)

    def pretraining(self, **derived: Any) -> Options:
        recipes = tomli.loads(_RECIPES.read_text("utf-8"))
        fitted: Options = {}
        for values in *(recipes[name] for name in self._sections()), self._schedule():
            fitted |= as_options(values)
        return self._options("pre-training", fitted | self._of_rewriter(finetune_from_model=self.plan.start, **derived))

    def classifier(self, arch: str) -> Options:
        derived: dict[str, Any] = {
            "arch": arch,
            "labels": ",".join(self.plan.styles),
            "keep_case": not self.plan.english,
        }
        interval = _within(40, self.material.lines / _CLASSIFIER_LINES_IN_AN_UPDATE, 300)  # a pass over a small corpus
        derived |= {"validate_interval_updates": interval, "save_interval_updates": interval}
        return self._options("classifiers", as_options(derived))

    def rewards(self, **derived: Any) -> Options:
        if self.model.arch == SEQ2SEQ:
            derived |= {"batch_size": max(1, self._batch_size // 2), "label_smoothing": 0}  # a line has four samples
        return self._options("rewards", self._of_rewriter(rewards=self.plan.rewards, bert_path=None, **derived))

    def _of_rewriter(self, **derived: Any) -> Options:
        return as_options({**self.model.options(), **self.plan.task_options, **derived})

    def _options(self, stage: str, derived: Options) -> Options:
        time = as_options({"stop_time_hours": f"{self._minutes(stage) / 60:.6f}"})
        return stage_options(stage, time | derived, self.plan.user)

    def _minutes(self, stage: str) -> float:
        classifiers = self.has_classifier + self.has_judge
        rest = 1 - classifiers * _CLASSIFIER_SHARE - self.has_rewards * _REWARDS_SHARE
        shares = {"pre-training": rest, "classifiers": _CLASSIFIER_SHARE, "rewards": _REWARDS_SHARE}
        return self.plan.minutes * shares[stage]

    def _sections(self) -> list[str]:
        is_seq2seq = self.model.arch == SEQ2SEQ
        applies = {
            "dual_seq2seq": is_seq2seq,
            "pretrained-encoder": not is_seq2seq and self.model.backbone,
            "pairs": self.learns_only_pairs,
            "few-pairs": self.is_new_on_few_pairs,
            "fill-in": self.fills_in,
            "adapting-adapters": self.plan.start and is_seq2seq,
            "adapting-all-weights": self.plan.start and not is_seq2seq,
            "rehearsing": self.rehearses,
        }
        return [name for name, does in applies.items() if does]

    @property
    def _batch_size(self) -> int:
        if self.model.arch != SEQ2SEQ:
            return 16 if self.plan.start else 32  # a few pairs need many updates more than large ones
        most = _BATCH_WORDS / self.material.words_in_a_line
        return _within(4, min(most, self._lines_in_time / _FEW_UPDATES) if self.is_new_on_few_pairs else most, 32)

    @property
    def _lines_in_time(self) -> float:
        """About how many pre-training can learn, in each direction."""
        words = self.model.words_in(self._minutes("pre-training"), self.material, self.plan)
        return words / (2 * self.material.words_in_a_line)

    def _schedule(self) -> dict[str, Any]:
        """A warm-up and validations that fit the number of updates which the run is likely to make."""
        batch = self._users_number("batch-size") or self._batch_size
        updates = self._lines_in_time / batch
        schedule: dict[str, Any] = {"batch_size": batch}
        in_a_pass = self.material.pairs / batch
        most = self._users_number("max-update")
        if self.plan.start and self.learns_only_pairs:
            most = most or max(_ADAPTING_UPDATES, round(_ADAPTING_PASSES * in_a_pass))
            # The rate falls to 0, since the noise of the last updates would tip close choices the other way.
            schedule |= {"max_update": most, "lr_scheduler": "polynomial_decay", "total_num_update": most}
        elif self.is_new_on_few_pairs:  # it needs an end even where time is plentiful
            epochs = self._users_number("max-epoch")
            most = most or epochs * ceil(in_a_pass) or max(_FEW_UPDATES, round(_DECAYING_PASSES * in_a_pass))
            schedule["max_update"] = most
        elif self.learns_only_pairs:
            updates = min(updates, _MOST_PASSES * in_a_pass)
        updates = min(updates, most or updates)

        interval = _within(25, updates / _VALIDATIONS, 200)
        schedule |= {
            "warmup_updates": _within(5, updates / 10, 100),
            "validate_interval_updates": interval,
            "save_interval_updates": interval,
            "backtranslate_after": _within(1, updates / 4, 300),
        }
        if self.model.arch == SEQ2SEQ:  # so that validating takes about a tenth of the time
            schedule["valid_lines"] = _within(80, interval * batch / 16, 600)
        return schedule

    def _users_number(self, option: str) -> int:
        """0 if they gave none."""
        value = "".join(self.plan.user.given("pre-training").get(option) or [])
        return int(value) if value.isdecimal() else 0


def _within(least: int, value: float, most: int) -> int:
    return max(least, min(most, round(value)))
