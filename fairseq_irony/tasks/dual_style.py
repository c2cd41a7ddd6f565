"""The `dual_style` task: rewriting between two named styles, in both directions."""

import logging
from argparse import ArgumentParser
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from fairseq import distributed_utils
from fairseq.tasks import FairseqTask, register_task

from fairseq_irony.checkpoints import files, guard
from fairseq_irony.data.corpus import Corpus
from fairseq_irony.data.datasets import TextDataset, TrainingDataset
from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.decoding.generator import EditGenerator
from fairseq_irony.decoding.texts import rewrite_texts
from fairseq_irony.errors import InputError
from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.tasks import dual_style_config as options
from fairseq_irony.tasks.text_generator import TextGenerator
from fairseq_irony.text import words
from fairseq_irony.text.lines import check_line
from fairseq_irony.text.settings import Settings, uses_english

logger = logging.getLogger(__name__)

_STYLE_WORD_LINES = 50_000  # of each style


@register_task("dual_style", dataclass=options.DualStyleConfig)
class DualStyleTask(FairseqTask):
    """The vocabulary and settings come from the checkpoint if one is loaded, and else from the data."""

    settings: Settings

    def __init__(self, cfg: options.DualStyleConfig, **_: Any) -> None:
        super().__init__(cfg)
        self.vocabulary = Vocabulary()
        self._lines_read = 0

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        parser.set_defaults(**options.COMMAND_DEFAULTS)
        guard.install()

    @property
    def source_dictionary(self) -> Vocabulary:
        return self.vocabulary

    @property
    def target_dictionary(self) -> Vocabulary:
        return self.vocabulary

    # The model, and what its checkpoint holds.

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> DualModel:
        if not from_checkpoint:
            corpus, rules = self.corpus, self.cfg.text_rules
            recorded = corpus.manifest.get("english") if rules == "auto" else None
            english = uses_english(rules, corpus.styles) if recorded is None else recorded
            thresholds = options.parse_thresholds(self.cfg.keep_thresholds)
            self.settings = Settings(corpus.styles, english, self.cfg.max_words, thresholds)
            self.vocabulary.fill(corpus.vocabulary.pieces, corpus.vocabulary.sentencepiece_model, self.cfg.max_words)
        model = super().build_model(cfg, from_checkpoint)
        if not isinstance(model, DualModel):
            raise InputError("the dual_style task needs --arch dual_editor or --arch dual_transformer")
        if cfg.embed_path and not from_checkpoint:
            model.load_embeddings(cfg.embed_path)
        return model

    def build_criterion(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        if getattr(cfg, "_name", None) not in files.TRUSTED["criterion"]:
            raise InputError(f"the dual_style task needs --criterion {' or '.join(files.TRUSTED['criterion'])}")
        return super().build_criterion(cfg, from_checkpoint)

    def state_dict(self) -> dict[str, Any]:
        return {
            "format": files.FORMAT,
            "settings": asdict(self.settings),
            "pieces": "\n".join(self.vocabulary.pieces),
            "sentencepiece": self.vocabulary.sentencepiece_model,
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.settings = Settings(**state_dict["settings"])
        self.vocabulary.fill(state_dict["pieces"].split("\n"), state_dict["sentencepiece"], self.settings.max_words)

    def check_resumable(self, saved: dict[str, Any], path: str) -> None:
        if saved["pieces"] != self.state_dict()["pieces"]:
            raise InputError(f"{path} was trained with another vocabulary than that of {self.cfg.data}")
        if (styles := tuple(saved["settings"]["styles"])) != self.settings.styles:
            raise InputError(f"{path} was trained with --styles {','.join(styles)}")

    # Data.

    @cached_property
    def corpus(self) -> Corpus:
        if not self.cfg.data:
            raise InputError("name the binarised folder, as the first argument")
        styles = ",".join(self.settings.styles) if hasattr(self, "settings") else self.cfg.styles
        return Corpus(Path(self.cfg.data), styles, self.cfg.sentencepiece_model)

    def load_dataset(self, split: str, combine: bool = False, epoch: int | None = None, **_: Any) -> None:
        data = self.corpus.split(split)
        if epoch is not None:
            for style in (0, 1):
                self.corpus.require(data.lines[style], split, style)
            self.datasets[split] = TrainingDataset(data, self.settings, self.cfg.seed)
            logger.info(f"{split}: {len(data.lines[0])} and {len(data.lines[1])} lines, {len(data.pairs[0])} pairs")
            return
        # Only fairseq-generate gives no epoch. It takes the pairs if there are any, to have references.
        to = self.settings.style_index(self.cfg.target_style)
        sources = self.corpus.require(data.pairs[1 - to] or data.lines[1 - to], split, 1 - to)
        self.datasets[split] = TextDataset(sources, data.pairs[to], self.vocabulary, self.settings.max_words)

    def word_samples(self) -> list[list[list[str]]]:
        """Training sentences of each style, from which the style-word noise takes its counts."""
        return [
            [words.forms(words.split(text, self.settings.english)) for text in lines.spread(_STYLE_WORD_LINES)]
            for lines in self.corpus.split("train").lines
        ]

    def filter_indices_by_size(self, indices: Any, *_: Any, **__: Any) -> Any:
        return indices  # long lines are cut into windows

    def can_reuse_epoch_itr(self, dataset: Any) -> bool:
        return False  # fairseq would keep every buffer of fairseq-interactive, and workers their first epoch

    # Generation.

    def build_edit_generator(self, model: DualModel, args: Any) -> EditGenerator:
        options.check_generation(args)
        penalty = {"repetition_penalty": self.cfg.repetition_penalty}
        generator: EditGenerator = super().build_generator([model], args, EditGenerator, penalty)
        return generator

    def build_generator(self, models: list[DualModel], args: Any, **_: Any) -> TextGenerator:
        to = self.settings.style_index(self.cfg.target_style)
        force = self.cfg.force or args.min_len > 0
        return TextGenerator(self.build_edit_generator(models[0], args), self.settings, to, force, args.nbest)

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

    def build_dataset_for_inference(self, src_tokens: list[str], src_lengths: None, **_: Any) -> TextDataset:
        return TextDataset(src_tokens, None, self.vocabulary, self.settings.max_words)

    def post_validate(self, model: DualModel, stats: dict[str, Any], meters: Any) -> None:
        """Log a few rewrites of validation lines, since no loss shows whether a model only copies."""
        if distributed_utils.get_global_rank():
            return
        dataset = next(iter(self.datasets.values()))  # fairseq-train loads the first validation split first
        generator = self.build_edit_generator(model, options.generation_config())
        rows = []
        for to, name in enumerate(self.settings.styles):
            texts = dataset.split.lines[1 - to].spread(self.cfg.valid_samples)
            for text, candidates in zip(texts, rewrite_texts(generator, self.settings, texts, to), strict=True):
                rows.append(f"to {name}: {text} -> {candidates[0].text}")
                logger.info(rows[-1])
        if self.cfg.tensorboard_logdir and rows:
            from torch.utils.tensorboard import SummaryWriter

            with SummaryWriter(str(Path(self.cfg.tensorboard_logdir, "samples"))) as writer:
                # Indented, so that Markdown shows the lines as they are.
                lines = "\n".join(rows).splitlines()
                writer.add_text("rewrites", "".join(f"    {line}\n" for line in lines), stats["num_updates"])
