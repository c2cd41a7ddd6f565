"""A stage's options for fairseq-train, and which wins where two disagree.

From the weakest to the strongest: stages.toml, what `train` works out for the run, the user's --config, and the
user's options after `--`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import tomli

from fairseq_irony.criterions.denoise_backtranslate import DenoiseBacktranslateConfig
from fairseq_irony.criterions.style_reinforce import StyleReinforceConfig
from fairseq_irony.errors import InputError

Options = dict[str, list[str] | None]  # by name, without the dashes: the values, which a switch lacks; None for off
Config = Mapping[str, Options]  # by section

DEFAULTS = Path(__file__).with_name("stages.toml")
# The sections of a config that each stage reads. A later one wins.
_SECTIONS = {
    "pre-training": ("all", "rewriter", "pre-training"),
    "classifiers": ("all", "classifiers"),
    "rewards": ("all", "rewriter", "rewards"),
    "student": ("all", "student"),  # the one stage of `distill`
}
# With these, `train` could not find a stage's checkpoints, or resume from them.
_REFUSED = ("save-dir", "no-save", "no-last-checkpoints", "checkpoint-suffix")
# The reward stage has its own criterion, and starts from the pre-trained model.
_ONLY_PRETRAINING = {"criterion", "finetune-from-model", "restore-file", "continue-once"} | {
    f"reset-{part}" for part in ("optimizer", "lr-scheduler", "meters", "dataloader")
}
_ONLY_REWARDS = {
    option.name.replace("_", "-")
    for option in fields(StyleReinforceConfig)
    if not hasattr(DenoiseBacktranslateConfig, option.name)
}


@dataclass(frozen=True)
class UserOptions:
    config: Config = field(default_factory=dict)
    command_line: Options = field(default_factory=dict)

    def __post_init__(self) -> None:
        for options in *self.config.values(), self.command_line:
            if refused := [name for name in _REFUSED if options.get(name) is not None]:
                raise InputError(f"this command keeps its checkpoints under --out, and takes no --{refused[0]}")

    def for_stage(self, stage: str) -> list[Options]:
        """From the weakest to the strongest."""
        typed = {name: values for name, values in self.command_line.items() if stage in _stages_taking(name)}
        return [*_sections(self.config, stage), typed]

    def given(self, stage: str) -> Options:
        return {name: values for layer in self.for_stage(stage) for name, values in layer.items()}

    def reward_options(self) -> list[str]:
        """Those that act only in the reward stage."""
        typed = [f"--{name}" for name in self.command_line if name in _ONLY_REWARDS]
        return [*typed, "[rewards]"] if self.config.get("rewards") else typed

    def check_no_reward_options(self) -> None:
        if unused := self.reward_options():
            raise InputError(f"{unused[0]} would do nothing under --rewards none")


def stage_options(stage: str, derived: Options, user: UserOptions) -> Options:
    """`derived` holds what `train` has worked out, such as the time and the paths."""
    options: Options = {}
    for layer in *_sections(read_config(DEFAULTS), stage), derived:
        options |= layer
    theirs = user.for_stage(stage)
    if any(layer.get("max-epoch") for layer in theirs):  # which ends a run without saving
        options |= as_options({"validate-interval": 1, "save-interval": 1})
    for layer in theirs:
        if "best-checkpoint-metric" in layer:  # the direction goes with the metric
            options.pop("maximize-best-checkpoint-metric", None)
        # They go last, so that they win over another spelling too: --max-sentences is --batch-size.
        options = {name: values for name, values in options.items() if name not in layer} | layer
    return options


def _sections(config: Config, stage: str) -> list[Options]:
    return [config.get(section, {}) for section in _SECTIONS[stage]]


def _stages_taking(name: str) -> tuple[str, ...]:
    """Where an option from the command line goes. The student gets them all, and refuses those that it lacks."""
    if name == "cpu":
        return tuple(_SECTIONS)
    if name in _ONLY_PRETRAINING:
        return ("pre-training", "student")
    return ("rewards", "student") if name in _ONLY_REWARDS else ("pre-training", "rewards", "student")


def read_config(path: Path) -> Config:
    try:
        sections = tomli.loads(path.read_text("utf-8-sig"))
    except (tomli.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: not TOML in UTF-8: {error}") from None
    known = dict.fromkeys(section for names in _SECTIONS.values() for section in names)
    if path != DEFAULTS:
        del known["student"]  # only `train` takes a config
    for name, section in sections.items():
        if name not in known or not isinstance(section, dict):
            raise InputError(f"{path}: {name!r} is not a section; they are {', '.join(f'[{s}]' for s in known)}")
    return {name: as_options(section) for name, section in sections.items()}


def as_options(values: Mapping[str, Any]) -> Options:
    """From plain values: True for a switch, False or None to leave an option out, and a list for several values."""
    options: Options = {}
    for name, value in values.items():
        if isinstance(value, bool) or value is None:
            words: list[str] | None = [] if value else None
        else:
            words = list(map(str, value if isinstance(value, list) else [value]))
        options[name.lstrip("-").replace("_", "-")] = words
    return options


def from_arguments(arguments: Sequence[str]) -> Options:
    """An option that comes twice keeps its last values, as in argparse."""
    options: Options = {}
    values: list[str] | None = None
    for word in arguments:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            values = options[name] = [value] if equals else []
        elif word == "-a":
            values = options["arch"] = []
        elif values is None:
            raise InputError(f"{word!r} follows no option; give one folder, and fairseq's options after --")
        else:
            values.append(word)
    return options


def to_arguments(options: Options) -> list[str]:
    arguments = []
    for name, values in options.items():
        if values and len(values) == 1 and values[0].startswith("-"):  # argparse would take it for an option
            arguments.append(f"--{name}={values[0]}")
        elif values is not None:
            arguments += [f"--{name}", *values]
    return arguments
