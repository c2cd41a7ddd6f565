"""The options of the `dual_style` task, and what it makes of fairseq's own."""

from dataclasses import dataclass, field
from typing import Any, Optional

from fairseq.dataclass.configs import GenerationConfig
from omegaconf import II

from fairseq_irony.errors import InputError
from fairseq_irony.tasks.text_task import TextTaskConfig
from fairseq_irony.text.settings import Settings

# Where fairseq's defaults do not suit a rewriter. Length normalisation would favour more edits.
GENERATION_DEFAULTS = {"lenpen": 0.0, "min_len": 0}


@dataclass
class DualStyleConfig(TextTaskConfig):
    data: Optional[str] = field(
        default=None, metadata={"help": "binarised folder; fairseq-interactive needs none", "argparse_const": ""}
    )
    styles: Optional[str] = field(default=None, metadata={"help": "the two styles, as A,B (default: the data's)"})
    sentencepiece_model: Optional[str] = field(
        default=None, metadata={"help": "the model that cut the data (default: the one in its folder)"}
    )

    # Training stores these in the checkpoint.
    text_rules: str = field(
        default="auto", metadata={"help": "english or none; auto is the data's choice, or english for literal,ironic"}
    )
    max_words: int = field(default=64, metadata={"help": "words in a window; punctuation marks count"})
    keep_thresholds: str = field(
        default="0.5,0.5", metadata={"help": "by target style, the P(no edit) above which dual_editor keeps a line"}
    )
    search_margin: float = field(
        default=Settings.search_margin, metadata={"help": "nats behind the best at which a hypothesis is dropped"}
    )
    writable_words: Optional[str] = field(
        default=None, metadata={"help": "a file of the only words and marks that a rewrite may bring in"}
    )
    refereed: bool = field(
        default=False, metadata={"help": "for literal,ironic: the referee chooses the sentences and vets the rewrites"}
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
    target_style: Optional[str] = field(default=None, metadata={"help": "style to write (default: the second)"})
    force: bool = field(default=False, metadata={"help": "change every line, even one that seems in the style"})
    threshold: Optional[float] = field(
        default=None, metadata={"help": "how sure to be that a line is not in that style, before changing it"}
    )
    stock_search: bool = field(default=False, metadata={"help": "fairseq's beam search, in place of the faster one"})
    repetition_penalty: float = field(
        default=1.0, metadata={"help": "taken from the log-probability of a piece that was already written"}
    )

    best_metric: str = II("checkpoint.best_checkpoint_metric")
    maximize_best_metric: Any = II("checkpoint.maximize_best_checkpoint_metric")  # as a bool it would always be true
    seed: int = II("common.seed")
    tensorboard_logdir: Optional[str] = II("common.tensorboard_logdir")


def generation_config(**options: Any) -> GenerationConfig:
    """The search that fairseq-generate runs by default, with `options` changed."""
    return GenerationConfig(**(GENERATION_DEFAULTS | options))


def is_plain_beam(args: Any) -> bool:
    plain = generation_config()
    names = ("sampling", "sampling_topk", "sampling_topp", "temperature", "lenpen", "no_repeat_ngram_size")
    return all(
        getattr(args, name) == getattr(plain, name) for name in (*names, "diverse_beam_groups", "diversity_rate")
    )


def parse_thresholds(text: str) -> tuple[float, float]:
    try:
        first, second = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--keep-thresholds takes two probabilities, as in 0.5,0.5, not {text!r}") from None
    return first, second
