"""A classifier that learns its own pieces and their embeddings, and so needs no download."""

from dataclasses import dataclass, field
from itertools import chain
from typing import Any, ClassVar, Optional

from torch import Tensor, nn
from typing_extensions import Self

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.errors import InputError
from fairseq_irony.models.classifier import Classifier, ClassifierConfig
from fairseq_irony.tokens.reader import Reader


@dataclass
class SmallConfig(ClassifierConfig):
    vocab_size: int = field(default=8000, metadata={"help": "the most sentencepiece pieces to learn"})
    embed_dim: int = field(default=300, metadata={"help": "width of the embeddings"})
    embed_path: Optional[str] = field(default=None, metadata={"help": "starting embeddings, in word2vec's text format"})
    embed_dropout: float = field(default=0.0, metadata={"help": "dropout on the embeddings"})
    dropout: float = field(default=0.5, metadata={"help": "dropout before the output layer"})


class SmallClassifier(Classifier):
    training_defaults: ClassVar[dict[str, Any]] = {"batch_size": 50, "lr": [1e-3], "max_epoch": 5}

    def __init__(self, cfg: SmallConfig, vocabulary: Vocabulary) -> None:
        super().__init__(cfg)
        self.vocabulary = vocabulary
        self.reader = Reader(self._tokenize, [], [vocabulary.eos()], cfg.max_positions, cfg.keep_case)
        self.embed = nn.Embedding(vocabulary.first_from, cfg.embed_dim)
        nn.init.normal_(self.embed.weight, std=cfg.embed_dim**-0.5)
        self.dropout = nn.Dropout(cfg.embed_dropout)

    @classmethod
    def build_model(cls, cfg: SmallConfig, task: Any) -> Self:
        if not isinstance(task.source_dictionary, Vocabulary):
            raise InputError(f"--arch {cfg._name} needs --task text_classification")
        return cls(cfg, task.source_dictionary)

    def _tokenize(self, views: list[list[str]]) -> list[list[int]]:
        spell = self.vocabulary.encode_word
        return [list(chain.from_iterable([spell(word.lstrip(" ")) for word in words])) for words in views]

    def encode(self, tokens: Tensor, mask: Tensor) -> Tensor:
        states: Tensor = self.dropout(self.embed(tokens)) * mask.unsqueeze(-1)
        return states
