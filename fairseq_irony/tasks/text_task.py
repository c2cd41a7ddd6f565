"""What both tasks share: text goes through fairseq's commands as it was typed, and a checkpoint stands alone."""

from argparse import ArgumentParser
from dataclasses import dataclass
from typing import Any, ClassVar

from fairseq.dataclass import FairseqDataclass
from fairseq.dataclass.configs import GenerationConfig
from fairseq.tasks import FairseqTask
from omegaconf import II

from fairseq_irony import compat
from fairseq_irony.checkpoints import files
from fairseq_irony.data.datasets import TextDataset
from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.errors import InputError
from fairseq_irony.io.lines import check_line

# These act on the decoder's symbols or on padded lengths, which are not the text that is printed.
_UNSUPPORTED = (
    "constraints",
    "lm_path",
    "lm_weight",
    "match_source_len",
    "max_len_a",
    "max_len_b",
    "prefix_size",
    "print_alignment",
    "print_step",
    "replace_unk",
    "retain_iter_history",
    "score_reference",
    "unkpen",
)


@dataclass
class TextTaskConfig(FairseqDataclass):
    shards: int = II("dataset.num_shards")
    shard: int = II("dataset.shard_id")


class TextTask(FairseqTask):
    command_defaults: ClassVar[dict[str, Any]]  # where fairseq's own do not suit the task
    criterions: ClassVar[tuple[str, ...]]

    def __init__(self, cfg: Any, **_: Any) -> None:
        super().__init__(cfg)
        self.vocabulary = Vocabulary()
        self._lines_read = 0

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        parser.set_defaults(ddp_backend="legacy_ddp", num_workers=0, **cls.command_defaults)
        compat.install()

    @property
    def source_dictionary(self) -> Vocabulary:
        return self.vocabulary

    @property
    def target_dictionary(self) -> Vocabulary:
        return self.vocabulary

    def build_criterion(self, cfg: Any, **options: Any) -> Any:  # builds of fairseq differ in their options
        if getattr(cfg, "_name", None) not in self.criterions:
            raise InputError(f"this task needs --criterion {' or '.join(self.criterions)}")
        return super().build_criterion(cfg, **options)

    def state_dict(self) -> dict[str, Any]:
        return {
            "format": files.FORMAT,
            "pieces": "\n".join(self.vocabulary.pieces),
            "sentencepiece": self.vocabulary.sentencepiece_model or None,  # weights_only refuses empty bytes
        }

    def load_vocabulary(self, state_dict: dict[str, Any], max_words: int = 0) -> None:
        pieces = state_dict["pieces"].split("\n") if state_dict["pieces"] else []
        self.vocabulary.fill(pieces, state_dict["sentencepiece"] or b"", max_words)

    def check_resumable(self, saved: dict[str, Any], path: str) -> None:
        if saved["pieces"] != self.state_dict()["pieces"]:
            raise InputError(f"{path} was trained with another vocabulary than that of {self.cfg.data}")

    def filter_indices_by_size(self, indices: Any, *_: Any, **__: Any) -> Any:
        return indices  # long lines are cut into windows

    def get_batch_iterator(self, dataset: Any, *arguments: Any, **options: Any) -> Any:
        options["required_batch_size_multiple"] = 1  # or fairseq drops the last batch, and the lines in it
        if isinstance(dataset, TextDataset):  # fairseq-generate takes --num-shards, and then ignores it
            options |= {"num_shards": self.cfg.shards, "shard_id": self.cfg.shard}
        return super().get_batch_iterator(dataset, *arguments, **options)

    def can_reuse_epoch_itr(self, dataset: Any) -> bool:
        return False  # fairseq would keep every buffer of fairseq-interactive, and workers their first epoch

    @staticmethod
    def check_generation(args: GenerationConfig, *also_unsupported: str) -> None:
        defaults = GenerationConfig()
        other_decoders = [name for name in vars(defaults) if name.startswith("iter_decode")]
        for name in (*_UNSUPPORTED, *other_decoders, *also_unsupported):
            if getattr(args, name) != getattr(defaults, name):
                raise InputError(f"--{name.replace('_', '-')} is not supported by this task")

    def build_bpe(self, args: Any) -> None:
        """Text comes and goes as typed, so there is nothing for --bpe or --tokenizer to do."""

    build_tokenizer = build_bpe

    def get_interactive_tokens_and_lengths(self, lines: list[str], encode_fn: Any) -> tuple[list[str], None]:
        """The lines stay text, for `build_dataset_for_inference` to encode."""
        if not self._lines_read:
            lines = [lines[0].removeprefix("\ufeff"), *lines[1:]]
        for line in lines:
            self._lines_read += 1
            check_line(line, f"line {self._lines_read}")
        return lines, None

    def build_dataset_for_inference(self, src_tokens: list[Any], src_lengths: Any, **_: Any) -> TextDataset:
        """fairseq-interactive gives text, and the hub interface tokens."""
        texts = [row if isinstance(row, str) else self.vocabulary.string(row) for row in src_tokens]
        return TextDataset(texts, None, self.vocabulary)
