"""The options of the `dual_style` task, and what it makes of fairseq's own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Optional

from fairseq.dataclass.configs import GenerationConfig
from omegaconf import II

from fairseq_irony.checkpoints.config import NOT_RESTORED
from fairseq_irony.decoding.penalty import REPETITION_PENALTY
from fairseq_irony.errors import InputError
from fairseq_irony.io.lines import read_lines
from fairseq_irony.tasks.text_task import TextTaskConfig
from fairseq_irony.text import words
from fairseq_irony.text.settings import Settings, uses_english

# Where fairseq's defaults do not suit a rewriter. Length normalisation would favour more edits.
GENERATION_DEFAULTS = {"lenpen": 0.0, "min_len": 0}

TRAINING_ONLY = ("directed_pairs", "valid_lines", "valid_samples", "valid_metrics", "judge")
PER_CALL = (
    "target_style",
    "force",
    "threshold",
    "stock_search",
    "repetition_penalty",
)


def _for_one_run(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help, **NOT_RESTORED})


@dataclass
class DualStyleConfig(TextTaskConfig):
    data: Optional[str] = field(
        default=None, metadata={"help": "binarised folder; fairseq-interactive needs none", "argparse_const": ""}
    )
    styles: Optional[str] = _for_one_run(None, "the two styles, as A,B (default: the data's)")
    sentencepiece_model: Optional[str] = field(
        default=None, metadata={"help": "the model that cut the data (default: the one in its folder)"}
    )

    # Each of these replaces one of the model's `Settings`: its checkpoint's, or for a new model the default.
    text_rules: str = _for_one_run("auto", "english or none; auto is the checkpoint's choice, or else the data's")
    max_words: Optional[int] = _for_one_run(None, f"words and marks in a window (new model: {Settings.max_words})")
    keep_thresholds: Optional[str] = _for_one_run(
        None, "by target style, the P(no edit) above which dual_editor keeps a line (new model: 0.5,0.5)"
    )
    search_margin: Optional[float] = _for_one_run(
        None, f"nats behind the best at which a hypothesis is dropped (new model: {Settings.search_margin})"
    )
    writable_words: Optional[str] = _for_one_run(
        None, "a file of the only words and marks that a rewrite may bring in; '' allows any"
    )
    refereed: Optional[bool] = _for_one_run(
        None, "for literal,ironic: the referee chooses the sentences and vets the rewrites"
    )

    directed_pairs: bool = field(default=False, metadata={"help": "the pairs in train.A-B.* teach only A to B"})

    # Validation.
    valid_lines: Optional[int] = field(default=None, metadata={"help": "validate on at most so many of each style"})
    valid_samples: int = field(default=3, metadata={"help": "rewrites to log in each direction at a validation"})
    valid_metrics: Optional[str] = field(
        default=None, metadata={"help": "metrics of `evaluate` to log, as in j,edit, beside --best-checkpoint-metric"}
    )
    judge: Optional[str] = field(default=None, metadata={"help": "their style classifier (default: the bundled)"})

    # Generation.
    target_style: Optional[str] = _for_one_run(None, "style to write (default: the second)")
    force: bool = _for_one_run(False, "change every line, even one that seems in the style")
    threshold: Optional[float] = _for_one_run(None, "how sure to be that a line is not in that style, to change it")
    stock_search: bool = _for_one_run(False, "fairseq's beam search, in place of the faster one")
    repetition_penalty: float = _for_one_run(
        REPETITION_PENALTY, "taken from the log-probability of a piece that was already written"
    )

    start_from: Optional[str] = II("checkpoint.finetune_from_model")
    save_dir: Optional[str] = II("checkpoint.save_dir")
    best_metric: str = II("checkpoint.best_checkpoint_metric")
    maximize_best_metric: Any = II("checkpoint.maximize_best_checkpoint_metric")  # as a bool it would always be true
    seed: int = II("common.seed")
    tensorboard_logdir: Optional[str] = II("common.tensorboard_logdir")


def changed_settings(settings: Settings, cfg: DualStyleConfig) -> Settings:
    """With the options that were given in place of their own values."""
    english = settings.english if cfg.text_rules == "auto" else uses_english(cfg.text_rules, settings.styles)
    given: dict[str, Any] = {"max_words": cfg.max_words, "search_margin": cfg.search_margin, "refereed": cfg.refereed}
    if cfg.keep_thresholds is not None:
        given["keep_thresholds"] = _parse_thresholds(cfg.keep_thresholds)
    if cfg.writable_words is not None:
        given["writable"] = _read_words(Path(cfg.writable_words), english) if cfg.writable_words else ""
    changed = replace(settings, english=english, **{name: value for name, value in given.items() if value is not None})
    if changed.refereed and not changed.guarded:
        raise InputError("--refereed needs the styles literal,ironic, which are all that the referee knows")
    if changed.search_margin < 0:
        raise InputError(f"--search-margin is 0 or more, not {changed.search_margin}")
    return changed


def _read_words(path: Path, english: bool) -> str:
    forms = set(words.forms(words.split(" ".join(read_lines(path)), english)))
    if not forms:
        raise InputError(f"{path}: no words; to allow any word, give --writable-words ''")
    return " ".join(sorted(forms))


def _parse_thresholds(text: str) -> tuple[float, float]:
    try:
        first, second = map(float, text.split(","))
        if 0 <= first <= 1 and 0 <= second <= 1:
            return first, second
    except ValueError:
        pass
    raise InputError(f"--keep-thresholds takes two probabilities, as in 0.5,0.5, not {text!r}")


def check_generating(cfg: DualStyleConfig, search: Any) -> None:
    """Refuse the options of fairseq-generate and -interactive that would do nothing."""
    for name in TRAINING_ONLY:
        if getattr(cfg, name) != getattr(DualStyleConfig, name):
            raise InputError(f"--{name.replace('_', '-')} is an option of training and validation")
    if cfg.search_margin is not None and (cfg.stock_search or search.nbest > 1 or not is_plain_beam(search)):
        raise InputError("--search-margin acts only in the default beam search, for one rewrite of each line")


def for_one_call(cfg: DualStyleConfig, search: Any) -> Any:
    """The PER_CALL options. fairseq's hub interface puts the keywords of `translate` among those of the search."""
    names = list(search) if isinstance(search, Mapping) else []
    if unknown := [name for name in names if name not in PER_CALL and not hasattr(GenerationConfig, name)]:
        raise InputError(f"{unknown[0]} is not an option of the search, or one of {', '.join(PER_CALL)}")
    return SimpleNamespace(**{name: getattr(search if name in names else cfg, name) for name in PER_CALL})


def generation_config(**options: Any) -> GenerationConfig:
    """The search that fairseq-generate runs by default, with `options` changed."""
    return GenerationConfig(**(GENERATION_DEFAULTS | options))


def is_plain_beam(args: Any) -> bool:
    plain = generation_config()
    names = ("sampling", "sampling_topk", "sampling_topp", "temperature", "lenpen", "no_repeat_ngram_size")
    return all(
        getattr(args, name) == getattr(plain, name) for name in (*names, "diverse_beam_groups", "diversity_rate")
    )
