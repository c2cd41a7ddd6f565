"""The `text_classification` task: classes or a real-valued score, learned straight from a labelled table."""

import logging
import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar, Optional

import torch
from fairseq.tasks import register_task
from omegaconf import II

from fairseq_irony.classifying.dataset import LabelledDataset
from fairseq_irony.classifying.splits import read_split
from fairseq_irony.classifying.start import from_classifier
from fairseq_irony.classifying.targets import class_targets, labelled_sentences
from fairseq_irony.classifying.verdicts import Verdict, classify_texts
from fairseq_irony.compat.finetuning import starting_model
from fairseq_irony.data.datasets import TextDataset
from fairseq_irony.data.vocabulary import learn_pieces
from fairseq_irony.engines.classifier import GraphClassifier
from fairseq_irony.engines.opened import engine_for
from fairseq_irony.errors import InputError
from fairseq_irony.io import labelled
from fairseq_irony.io.source import reading_as
from fairseq_irony.models.classifier import HEAD, Classifier
from fairseq_irony.models.embeddings import load_embeddings
from fairseq_irony.models.rcnn_roberta import RcnnRoberta
from fairseq_irony.models.small_classifier import SmallClassifier
from fairseq_irony.tasks.generate_summary import SCORE_FORMAT
from fairseq_irony.tasks.text_generator import TextGenerator
from fairseq_irony.tasks.text_task import TextTask, TextTaskConfig
from fairseq_irony.text.view import view

logger = logging.getLogger(__name__)


@dataclass
class TextClassificationConfig(TextTaskConfig):
    data: Optional[str] = field(
        default=None,
        metadata={"help": "a table, or a folder of train, valid and test tables", "argparse_const": ""},
    )
    text_column: str = field(default="text", metadata={"help": "the column or field that holds the text"})
    label_column: str = field(default="label", metadata={"help": "the one that holds its label or score"})
    encoding: str = field(default="utf-8", metadata={"help": "of each file with no byte-order mark"})
    labels: Optional[str] = field(
        default=None, metadata={"help": "the classes, as A,B,...; of two, the positive is last (default: the data's)"}
    )
    soft_labels: bool = field(
        default=False, metadata={"help": "a label may be P(second label), or the probability of each of --labels"}
    )
    sentence_column: str = field(
        default="sentences", metadata={"help": "for --by-sentence: each sentence's span and probability, as JSON"}
    )
    regression_target: bool = field(default=False, metadata={"help": "the label is a real-valued score"})
    start_from: Optional[str] = II("checkpoint.finetune_from_model")
    save_dir: Optional[str] = II("checkpoint.save_dir")


@register_task("text_classification", dataclass=TextClassificationConfig)
class TextClassificationTask(TextTask):
    """The labels and vocabulary come from the checkpoint if one is loaded, and else from the training table."""

    command_defaults: ClassVar[dict[str, Any]] = {
        "criterion": "classification",
        "scoring": "labels",
        "ignore_unused_valid_subsets": True,  # its check for valid1.bin takes the data for a folder
    }
    criterions = ("classification",)

    def __init__(self, cfg: TextClassificationConfig, **_: Any) -> None:
        super().__init__(cfg)
        self.labels: list[str] = []  # none for a real-valued score
        self.threshold = 0.5  # of two labels, the probability from which a text gets the second
        self.backbone_files: dict[str, str] = {}
        self._trained = False
        self._by_sentence = False
        self._read = cache(self._read_table)

    # The model, and what its checkpoint holds.

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Classifier:
        if not hasattr(cfg, "keep_case"):
            raise InputError("the text_classification task needs --arch rcnn_roberta, text_cnn or text_lstm")
        start = {}
        if self.cfg.start_from and not from_checkpoint:
            start = from_classifier(starting_model(self.cfg.start_from, self.cfg.save_dir), cfg)
            self.backbone_files = start["backbone_files"]
        self._by_sentence = getattr(cfg, "by_sentence", False)
        if not from_checkpoint:
            self._learn_from_table(cfg, start)
        model: Classifier = super().build_model(cfg, from_checkpoint)
        model.register_classification_head(HEAD, len(self.labels) or 1)
        if isinstance(model, SmallClassifier) and cfg.embed_path and not from_checkpoint:
            load_embeddings(cfg.embed_path, self.vocabulary.symbols, model.embed)
        if isinstance(model, RcnnRoberta) and not from_checkpoint:
            self.backbone_files = model.backbone_files()
        self._passages = model.reader.passages
        return model

    def _learn_from_table(self, model_cfg: Any, start: dict[str, Any]) -> None:
        """`start` is the task's state in the checkpoint that is being fine-tuned, if one is."""
        examples = self.examples("train")
        if self._by_sentence and not start and not any(example.sentences for example in examples):
            raise InputError(f"--by-sentence: no training row has a cell in the column {self.cfg.sentence_column!r}")
        self.labels = self._find_labels(examples, start.get("labels", []))
        if start and len(start["labels"]) != len(self.labels):
            outputs = ", ".join(start["labels"]) or "a score"
            raise InputError(f"{self.cfg.start_from} gives {outputs}, and cannot learn another number of labels")
        if self.labels:
            counts = zip(self.labels, self.class_counts().tolist(), strict=True)
            logger.info("labels, in order: " + ", ".join(f"{label} ({count:.0f})" for label, count in counts))
        if not hasattr(model_cfg, "vocab_size"):
            self.vocabulary.fill([], b"")  # the backbone has its own pieces, and bytes spell what fairseq prints
        elif start:
            self.load_vocabulary(start)
        else:
            words = Counter(word.lstrip(" ") for e in examples for word in view(e.text, model_cfg.keep_case))
            self.vocabulary.fill(*learn_pieces(words, model_cfg.vocab_size))

    def _find_labels(self, examples: list[labelled.Example], earlier: list[str]) -> list[str]:
        """Labels that the starting model has too keep its order, since that is what its outputs mean."""
        if self.cfg.soft_labels and (self.cfg.regression_target or not (self.cfg.labels or earlier)):
            raise InputError("--soft-labels needs --labels, to name the classes, and no --regression-target")
        if self.cfg.regression_target:
            return []
        if self.cfg.labels:
            return labelled.parse_classes(self.cfg.labels)
        found = earlier if self.cfg.soft_labels else labelled.find_classes(examples)
        return earlier if set(map(labelled.label_key, found)) == set(map(labelled.label_key, earlier)) else found

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"labels": self.labels, "backbone_files": self.backbone_files}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.labels, self.backbone_files, self._trained = state_dict["labels"], state_dict["backbone_files"], True
        self.threshold = state_dict.get("threshold", self.threshold)  # only `export --fit-threshold` stores one
        self.load_vocabulary(state_dict)

    def check_resumable(self, saved: dict[str, Any], path: str) -> None:
        super().check_resumable(saved, path)
        if saved["labels"] != self.labels:
            wanted = f"--labels {','.join(saved['labels'])}" if saved["labels"] else "--regression-target"
            raise InputError(f"{path} was trained with {wanted}")

    # Data.

    def examples(self, split: str) -> list[labelled.Example]:
        if not self.cfg.data:
            raise InputError("name the table or its folder, as the first argument")
        data = Path(self.cfg.data)
        named = labelled.parse_classes(self.cfg.labels) if self.cfg.labels else []
        with reading_as(self.cfg.encoding):
            # To a trained model, a single table is something to score, whatever the split is called.
            if self._trained and data.is_file():
                return self._read(data)
            return read_split(data, split, self._read, self.labels or named)

    def _read_table(self, path: Path) -> list[labelled.Example]:
        sentence_column = self.cfg.sentence_column if self._by_sentence else None
        return labelled.read_examples(path, self.cfg.text_column, self.cfg.label_column, sentence_column)

    def targets(self, examples: list[labelled.Example]) -> torch.Tensor:
        """Each row's probability of each class, (N, K), or its real-valued score, (N,)."""
        if self.labels:
            return class_targets(examples, self.labels, self.cfg.soft_labels)
        return torch.tensor([labelled.score(example) for example in examples])

    def class_counts(self) -> torch.Tensor:
        return self.targets(self.examples("train")).sum(dim=0)

    def load_dataset(self, split: str, combine: bool = False, epoch: int | None = None, **_: Any) -> None:
        examples = self.examples(split)
        texts = [example.text for example in examples]
        targets = self.targets(examples)
        if epoch is not None:
            sentences = [labelled_sentences(example) for example in examples]
            passages = self._passages(texts, [[sentence.start for sentence in text] for text in sentences])
            probabilities = [[sentence.probability for sentence in text] for text in sentences]
            self.datasets[split] = LabelledDataset(passages, targets, probabilities)
        else:  # only fairseq-generate gives no epoch
            names = [self.labels[row.argmax()] if self.labels else SCORE_FORMAT.format(row) for row in targets]
            self.datasets[split] = TextDataset(texts, names, self.vocabulary)
        logger.info(f"{split}: {len(texts)} texts")

    # Prediction.

    def build_generator(self, models: list[Classifier], args: Any, **_: Any) -> TextGenerator:
        self.check_generation(args, "sampling")
        judge = engine_for(self, models[0], GraphClassifier)
        classify = partial(classify_texts, judge, self.labels, threshold=self.threshold)
        return TextGenerator(self.vocabulary, lambda texts: map(self._ranked, classify(texts), texts))

    def _ranked(self, verdict: Verdict, text: str) -> list[tuple[str, float]]:
        """The labels with their log-probabilities, likeliest first, for --nbest."""
        if not verdict.probabilities:
            return [(SCORE_FORMAT.format(verdict.score) if text.strip() else "", 0.0)]
        ranked = sorted(verdict.probabilities.items(), key=lambda item: (item[0] != verdict.label, -item[1]))
        return [(label, math.log(max(p, 1e-45))) for label, p in ranked]
