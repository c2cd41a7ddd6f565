"""The `dual_style` task: rewriting between two named styles, in both directions."""

import logging
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

from fairseq import distributed_utils
from fairseq.models import MODEL_REGISTRY
from fairseq.tasks import register_task

from fairseq_irony.compat.finetuning import starting_model
from fairseq_irony.data.datasets import Length, TextDataset, TrainingDataset
from fairseq_irony.data.folder import DataFolder
from fairseq_irony.data.lessons import Lessons
from fairseq_irony.decoding.beam import Beam
from fairseq_irony.decoding.chooser import Chooser
from fairseq_irony.decoding.decisions import Request
from fairseq_irony.decoding.generator import EditGenerator
from fairseq_irony.decoding.search import Finder
from fairseq_irony.decoding.texts import rewrite_texts
from fairseq_irony.engines.opened import engine_for
from fairseq_irony.engines.writer import GraphWriter
from fairseq_irony.errors import InputError
from fairseq_irony.evaluation.metrics import METRICS, check_best_metric, choose
from fairseq_irony.models.bert_start import load_bert, start_from_bert
from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.models.embeddings import load_embeddings
from fairseq_irony.models.precision import keep_few_kernels
from fairseq_irony.tasks import dual_style_config as options
from fairseq_irony.tasks import dual_style_start
from fairseq_irony.tasks.rewrite_scores import RewriteScores
from fairseq_irony.tasks.text_generator import TextGenerator
from fairseq_irony.tasks.text_task import TextTask
from fairseq_irony.text import words
from fairseq_irony.text.settings import Settings, parse_styles
from fairseq_irony.tokens.notation import Notation

logger = logging.getLogger(__name__)
sample_logger = logging.getLogger("fairseq_irony.samples")

_STYLE_WORD_LINES = 50_000  # of each style


@register_task("dual_style", dataclass=options.DualStyleConfig)
class DualStyleTask(TextTask):
    """The vocabulary and settings come from the checkpoint if one is loaded or fine-tuned, and else from the data."""

    command_defaults: ClassVar[dict[str, Any]] = options.GENERATION_DEFAULTS | {"scoring": "sacrebleu"}
    criterions = ("denoise_backtranslate", "style_reinforce")
    settings: Settings
    chooser: Chooser | None = None
    notation: Notation  # the model's
    lessons: Lessons | None = None  # the criterion's
    _scores: RewriteScores | None = None
    _length: Length | None = None

    def __init__(self, cfg: options.DualStyleConfig, from_checkpoint: bool = False, **_: Any) -> None:
        super().__init__(cfg)
        self._options_typed = not from_checkpoint  # or else they are those of the checkpoint's training

    # The model, and what its checkpoint holds.

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> DualModel:
        architecture = MODEL_REGISTRY.get(getattr(cfg, "_name", None), object)
        if not issubclass(architecture, DualModel):
            raise InputError("the dual_style task needs --arch dual_editor, dual_seq2seq or dual_transformer")
        if not from_checkpoint:
            self._start(cfg)
            keep_few_kernels()
        sets_thresholds = self.cfg.keep_thresholds and self.settings.keep_thresholds != Settings.keep_thresholds
        if sets_thresholds and not architecture.ends_to_keep:
            raise InputError(f"--keep-thresholds needs a dual_editor: a {cfg._name} has no P(no edit)")
        if self.cfg.search_margin not in (None, Settings.search_margin) and architecture.word_reward:
            raise InputError(f"--search-margin would do nothing: a {cfg._name} always ranks several rewrites")
        is_new = not (from_checkpoint or self.cfg.start_from)
        bert = load_bert(cfg) if is_new and cfg.get("bert_path") else None
        model: DualModel = super().build_model(cfg, from_checkpoint)
        self.notation = model.notation
        if model.backbone and not from_checkpoint:  # batched by its own tokens, lines have a third of the padding
            self._length = lambda text: self.notation.padded_length(self._forms(text))
        if bert:
            start_from_bert(model.encoder, *bert)
        if is_new and cfg.get("embed_path"):
            load_embeddings(cfg.embed_path, self.vocabulary.symbols, model.encoder.embed.table)
        return model

    def _start(self, model_cfg: Any) -> None:
        """Choose the settings and the vocabulary to train with."""
        if self.cfg.target_style:
            raise InputError("--target-style is an option of generation: training teaches both directions")
        if self.cfg.start_from:
            path = starting_model(self.cfg.start_from, self.cfg.save_dir)
            start = dual_style_start.from_rewriter(path, self.corpus, model_cfg)
        else:
            start = dual_style_start.from_data(self.corpus)
        self.settings = options.changed_settings(start.settings, self.cfg)
        self.vocabulary.fill(start.pieces, start.sentencepiece_model, self.settings.max_words)
        self.chooser = Chooser(start.chooser) if start.chooser else None

    def state_dict(self) -> dict[str, Any]:
        chooser = self.chooser.checkpoint if self.chooser else None
        return super().state_dict() | {"settings": asdict(self.settings), "chooser": chooser}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        saved = Settings(**state_dict["settings"])
        self.settings = options.changed_settings(saved, self.cfg)
        if self.settings.english != saved.english:
            raise InputError("--text-rules cannot change after training: the model knows only its own view of a text")
        if self.cfg.styles and parse_styles(self.cfg.styles) != tuple(saved.styles):
            raise InputError(f"this model was trained with --styles {','.join(saved.styles)}")
        self.load_vocabulary(state_dict, self.settings.max_words)
        self.chooser = Chooser(state_dict["chooser"]) if state_dict.get("chooser") else None

    def check_resumable(self, saved: dict[str, Any], path: str) -> None:
        super().check_resumable(saved, path)
        if (styles := tuple(saved["settings"]["styles"])) != self.settings.styles:
            raise InputError(f"{path} was trained with --styles {','.join(styles)}")

    # Data.

    def build_criterion(self, cfg: Any, **options: Any) -> Any:
        """It says which examples the data loader is to make."""
        criterion = super().build_criterion(cfg, **options)
        self.lessons = criterion.lessons
        return criterion

    @cached_property
    def corpus(self) -> DataFolder:
        if not self.cfg.data:
            raise InputError("name the binarised folder, as the first argument")
        styles = ",".join(self.settings.styles) if hasattr(self, "settings") else self.cfg.styles
        return DataFolder(Path(self.cfg.data), styles, self.cfg.sentencepiece_model)

    def load_dataset(self, split: str, combine: bool = False, epoch: int | None = None, **_: Any) -> None:
        data = self.corpus.split(split)
        if epoch is not None:
            training = split.startswith("train")
            if not training:
                self._metrics(paired=len(data.pairs[0]) > 0)  # to refuse a wrong name before any training
            for style in (0, 1):
                self.corpus.require(data.lines[style], split, style)
            # Validation scores both directions, so its pairs are directed only if it has some for each.
            directed = self.cfg.directed_pairs and (training or 0 < data.forward < len(data.pairs[0]))
            most = None if training else self.cfg.valid_lines
            teach = partial(self.lessons.of, training=training) if self.lessons else None
            self.datasets[split] = TrainingDataset(
                data, self.settings, self.cfg.seed, directed, most, self._length, teach
            )
            logger.info(f"{split}: {len(data.lines[0])} and {len(data.lines[1])} lines, {len(data.pairs[0])} pairs")
            return
        # Only fairseq-generate gives no epoch. It takes the pairs if there are any, to have references.
        to = self.settings.style_index(self.cfg.target_style)
        sources = self.corpus.require(data.pairs[1 - to] or data.lines[1 - to], split, 1 - to)
        self.datasets[split] = TextDataset(sources, data.pairs[to], self.vocabulary)

    def word_samples(self) -> list[list[list[str]]]:
        """Training sentences of each style, from which the style-word noise takes its counts."""
        return [list(map(self._forms, lines.spread(_STYLE_WORD_LINES))) for lines in self.corpus.split("train").lines]

    def _forms(self, text: str) -> list[str]:
        return words.forms(words.split(text, self.settings.english))

    # Generation.

    def build_finder(self, model: DualModel, args: Any) -> Finder:
        """The search, for every interface. `args` are fairseq's options of generation."""
        self.check_generation(args)
        if args.min_len > 1:
            raise InputError("--min-len is 0, or 1 to change every line as --force does")
        model.speed_up()
        call = options.for_one_call(self.cfg, args)
        if not call.stock_search and options.is_plain_beam(args):
            return Beam(args.beam, call.repetition_penalty, self.settings.search_margin)
        penalty = {"repetition_penalty": call.repetition_penalty}
        generator: EditGenerator = super().build_generator([model], args, EditGenerator, penalty)
        return generator

    def build_generator(self, models: list[DualModel], args: Any, **_: Any) -> TextGenerator:
        if self._options_typed:
            options.check_generating(self.cfg, args)
        call = options.for_one_call(self.cfg, args)
        to = self.settings.style_index(call.target_style)
        request = Request(to, call.force or args.min_len > 0, args.nbest, call.threshold)
        finder = self.build_finder(models[0], args)
        writer = engine_for(self, models[0], GraphWriter) if isinstance(finder, Beam) else models[0]
        rewrite = partial(rewrite_texts, writer, finder, self.settings, request=request, chooser=self.chooser)
        return TextGenerator(self.vocabulary, lambda texts: [result.candidates for result in rewrite(texts)])

    # Validation.

    def check_best_metric(self, criterion: Any, split: str) -> None:
        """fairseq looks it up only after the first validation."""
        logged = criterion.validation_metrics(paired=len(self.dataset(split).split.pairs[0]) > 0)
        known = logged | {name: metric.higher_is_better for name, metric in METRICS.items()}
        check_best_metric(self.cfg.best_metric, known, self.cfg.maximize_best_metric)

    def _metrics(self, paired: bool) -> list[str]:
        best = self.cfg.best_metric
        wanted = ",".join(filter(None, [self.cfg.valid_metrics, best if best in METRICS else None]))
        return choose(wanted, paired, self.settings.styles, self.cfg.judge) if wanted else []

    def valid_step(self, sample: dict[str, Any], model: DualModel, criterion: Any) -> tuple[Any, int, dict[str, Any]]:
        loss, size, log = super().valid_step(sample, model, criterion)
        pairs = sample["pair_texts"]
        if names := self._metrics(paired=bool(pairs[0])):
            self._scores = self._scores or RewriteScores(names, self.settings.styles, self.cfg.judge, model.device)
            sources, references = ([[pair[side] for pair in part] for part in pairs] for side in (0, 1))
            log |= self._scores.sums(
                partial(self._rewrite, model), sources if pairs[0] else sample["texts"][::-1], references
            )
        return loss, size, log

    def reduce_metrics(self, logging_outputs: list[dict[str, Any]], criterion: Any) -> None:
        super().reduce_metrics(logging_outputs, criterion)
        if self._scores:
            self._scores.log(logging_outputs)

    def _rewrite(self, model: DualModel, texts: list[str], to: int) -> list[str]:
        finder = self.build_finder(model, options.generation_config())
        request = Request(to, self.cfg.force, 1, self.cfg.threshold)
        return [result.text for result in rewrite_texts(model, finder, self.settings, texts, request, self.chooser)]

    def post_validate(self, model: DualModel, stats: dict[str, Any], meters: Any) -> None:
        """Log a few rewrites of validation lines, since no loss shows whether a model only copies."""
        if self.cfg.best_metric not in stats:  # a loss for which no line gave an example
            raise InputError(
                f"the validation split gives no {self.cfg.best_metric}: choose another --best-checkpoint-metric"
            )
        if distributed_utils.get_global_rank():
            return
        dataset = next(iter(self.datasets.values()))  # fairseq-train loads the first validation split first
        rows = []
        for to, name in enumerate(self.settings.styles):
            texts = dataset.split.lines[1 - to].spread(self.cfg.valid_samples)
            for text, rewrite in zip(texts, self._rewrite(model, texts, to), strict=True):
                rows.append(f"to {name}: {text} -> {rewrite}")
                sample_logger.info(rows[-1])
        if self.cfg.tensorboard_logdir and rows:
            from torch.utils.tensorboard import SummaryWriter

            with SummaryWriter(str(Path(self.cfg.tensorboard_logdir, "samples"))) as writer:
                # Indented, so that Markdown shows the lines as they are.
                lines = "\n".join(rows).splitlines()
                writer.add_text("rewrites", "".join(f"    {line}\n" for line in lines), stats["num_updates"])
