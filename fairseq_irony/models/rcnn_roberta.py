"""`rcnn_roberta`: a pretrained encoder under a recurrent convolutional head (Potamias et al., section 4)."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Optional, cast

import torch
from fairseq.data import Dictionary
from fairseq.models import register_model
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from typing_extensions import Self

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.errors import InputError
from fairseq_irony.models import backbone
from fairseq_irony.models.adapters import add_adapters, freeze_below, is_same_sample, weight_sample
from fairseq_irony.models.by_sentence import max_by_sentence, rms_odds
from fairseq_irony.models.classifier import HEAD, Classifier, ClassifierConfig, length_mask, max_over_time
from fairseq_irony.models.precision import has_bfloat16
from fairseq_irony.tokens.reader import Reader, special_tokens, tokenized_by

_MINILM_WIDTH = 384


@dataclass
class RcnnRobertaConfig(ClassifierConfig):
    """The paper's table 1. It gives no width for the feed-forward layer."""

    backbone: str = field(default="FacebookAI/roberta-base", metadata={"help": "a Hugging Face name, or a folder"})
    plain_head: bool = field(default=False, metadata={"help": "two dense layers on the class token, not the RCNN"})
    pool_first_token: bool = field(
        default=False, metadata={"help": "for --plain-head: the first token, even if the class token is the last"}
    )
    by_sentence: bool = field(
        default=False, metadata={"help": "judge each sentence too, and let one give a long text the second label"}
    )
    lstm_units: int = field(default=64, metadata={"help": "width of the BiLSTM in each direction"})
    head_dim: int = field(default=256, metadata={"help": "width of the head's feed-forward layer"})
    dropout: float = field(default=0.1, metadata={"help": "dropout in the head"})
    frozen_layers: Optional[int] = field(
        default=None, metadata={"help": "train neither the embeddings nor this many of the lowest layers, to save time"}
    )
    no_backbone_dropout: bool = field(default=False, metadata={"help": "faster, and as good with soft labels"})
    adapter_rank: int = field(
        default=0, metadata={"help": "train low-rank adapters, not the backbone; try 8, with --lr 4e-4"}
    )
    full_precision: bool = field(default=False, metadata={"help": "float32, where a CPU would use bfloat16 or 8 bits"})


class RcnnHead(nn.Module):
    """BiLSTM, concatenation with its input, a feed-forward layer at each token, and max-pooling (figure 1)."""

    def __init__(self, cfg: RcnnRobertaConfig, width: int, num_classes: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, cfg.lstm_units, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(cfg.dropout)
        self.feed_forward = nn.Linear(width + 2 * cfg.lstm_units, cfg.head_dim)
        self.output = nn.Linear(cfg.head_dim, num_classes)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.output(max_over_time(self.latent(states, mask), mask))
        return logits

    def latent(self, states: Tensor, mask: Tensor) -> Tensor:
        """What is pooled, (B, T, head_dim)."""
        # The backward direction must not start in the padding. torch's exporter warns of packed sequences.
        context = self._aligned_lstm(states, mask) if torch.jit.is_tracing() else self._packed_lstm(states, mask)
        return torch.tanh(self.feed_forward(torch.cat([states, self.dropout(context)], dim=-1)))

    def _packed_lstm(self, states: Tensor, mask: Tensor) -> Tensor:
        packed = pack_padded_sequence(states, mask.sum(dim=1).cpu(), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=states.size(1))[0]

    def _aligned_lstm(self, states: Tensor, mask: Tensor) -> Tensor:
        """The same, with the backward half from a second pass, in which the padding stands in front."""
        length, units = states.size(1), self.lstm.hidden_size
        rows, steps = torch.arange(states.size(0)).unsqueeze(1), torch.arange(length)
        tokens = mask.sum(dim=1, keepdim=True)
        backward = self.lstm(states[rows, (steps + tokens) % length])[0][rows, (steps + length - tokens) % length]
        return torch.cat([self.lstm(states)[0][..., :units], backward[..., units:]], dim=-1)


class PlainHead(nn.Module):
    """The head of the paper's BERT, XLNet and RoBERTa baselines (appendix A)."""

    def __init__(self, cfg: RcnnRobertaConfig, width: int, num_classes: int, class_token_is_last: bool) -> None:
        super().__init__()
        self.class_token_is_last = class_token_is_last
        self.dense = nn.Linear(width, cfg.head_dim)
        self.dropout = nn.Dropout(cfg.dropout)
        self.output = nn.Linear(cfg.head_dim, num_classes)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        pooled = states[torch.arange(mask.size(0)), mask.sum(dim=1) - 1] if self.class_token_is_last else states[:, 0]
        logits: Tensor = self.output(self.dropout(self.dense(pooled).tanh()))
        return logits


@register_model("rcnn_roberta", dataclass=RcnnRobertaConfig)
class RcnnRoberta(Classifier):
    cfg: RcnnRobertaConfig
    training_defaults: ClassVar[dict[str, Any]] = {
        "batch_size": 10,
        "lr": [2e-5],
        "max_epoch": 5,
        "adam_eps": 1e-6,
        "weight_decay": 1e-5,
    }

    def __init__(self, cfg: RcnnRobertaConfig, encoder: Any, tokenizer: Any, dictionary: Dictionary) -> None:
        super().__init__(cfg)
        self.backbone, self.tokenizer = encoder, tokenizer
        window = cfg.max_positions
        if (positions := getattr(encoder.config, "max_position_embeddings", 0)) > 0:
            window = min(window, positions - 2)  # RoBERTa counts positions from 2
        tokenize = partial(tokenized_by, tokenizer)
        self.reader = Reader(tokenize, *special_tokens(tokenizer), window, cfg.keep_case, cfg.by_sentence)
        # In a wider encoder, outlying activations would move a probability by up to 0.3 in 8 bits.
        is_small_bert = (encoder.config.model_type, encoder.config.hidden_size) == ("bert", _MINILM_WIDTH)
        self.integer_products = is_small_bert and not (cfg.adapter_rank or cfg.full_precision)
        self.register_buffer("token_ids", self._translation(dictionary), persistent=False)
        if cfg.adapter_rank:
            self.register_buffer("backbone_sample", weight_sample(encoder))
            add_adapters(encoder, cfg.adapter_rank)
        if cfg.frozen_layers is not None:
            freeze_below(encoder, cfg.frozen_layers)

    @classmethod
    def build_model(cls, cfg: RcnnRobertaConfig, task: Any) -> Self:
        files = getattr(task, "backbone_files", None)
        encoder, tokenizer = backbone.from_files(files) if files else backbone.load_pretrained(cfg.backbone)
        return cls(cfg, encoder, tokenizer, task.source_dictionary)

    def backbone_files(self) -> dict[str, str]:
        """With these, a checkpoint that holds the whole backbone needs no download."""
        return {} if self.cfg.adapter_rank else backbone.to_files(self.backbone, self.tokenizer)

    def join(self, logits: Tensor, counts: Tensor) -> Tensor:
        return rms_odds(logits, counts) if self.cfg.by_sentence else super().join(logits, counts)

    def forward(
        self,
        src_tokens: Tensor,
        src_lengths: Tensor,
        classification_head_name: str = HEAD,
        sentences: Tensor | None = None,
        **_: Any,
    ) -> tuple[Tensor, Tensor | None]:
        """A sentence is judged by the same head as its passage, pooled over its own tokens."""
        if not self.cfg.by_sentence or sentences is None:
            return super().forward(src_tokens, src_lengths, classification_head_name)
        head = cast(RcnnHead, self.classification_heads[classification_head_name])
        mask = length_mask(src_tokens, src_lengths)
        latent = head.latent(self.encode(src_tokens, mask), mask)
        pooled = max_over_time(latent, mask), max_by_sentence(latent, sentences)
        of_passages, of_sentences = (self.calibrated(head.output(features)) for features in pooled)
        return of_passages, of_sentences

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.backbone.train(mode and not self.cfg.no_backbone_dropout)
        return self

    def encode(self, tokens: Tensor, mask: Tensor) -> Tensor:
        fast = self.padding_matters or (self.training and self._may_round())
        ids = tokens if self.token_ids is None else self.token_ids[tokens]
        with torch.autocast("cpu", enabled=fast):  # bfloat16, at twice the speed
            states: Tensor = self.backbone(input_ids=ids, attention_mask=mask.long())[0]
        return states.float() if fast else states

    def make_generation_fast_(self, **options: Any) -> None:
        super().make_generation_fast_(**options)  # which merges the adapters
        self.padding_matters = self._may_round() and not self.integer_products
        for module in self.backbone.modules() if self.padding_matters else ():
            if isinstance(module, nn.Linear):
                module.bfloat16()

    def _may_round(self) -> bool:
        return not self.cfg.full_precision and has_bfloat16(self.logit_shift)

    def build_head(self, num_classes: int) -> nn.Module:
        width = self.backbone.config.hidden_size
        if self.cfg.by_sentence and (self.cfg.plain_head or num_classes != 2):
            raise InputError("--by-sentence needs two labels, and does not go with --plain-head")
        if self.cfg.plain_head:
            class_token_is_last = not self.reader.opening and not self.cfg.pool_first_token  # as in XLNet
            return PlainHead(self.cfg, width, num_classes, class_token_is_last)
        return RcnnHead(self.cfg, width, num_classes)

    def state_dict(self, *args: Any, **options: Any) -> dict[str, Tensor]:
        """Without the frozen backbone, which is loaded by its name."""
        state: dict[str, Tensor] = super().state_dict(*args, **options)
        for name in self._frozen():
            del state[options.get("prefix", "") + name]
        return state

    def load_state_dict(self, state_dict: dict[str, Tensor], *args: Any, **options: Any) -> Any:
        if self.cfg.adapter_rank and not is_same_sample(state_dict["backbone_sample"], self.backbone_sample):
            raise InputError(f"{self.cfg.backbone} is not the backbone that these adapters were trained on")
        return super().load_state_dict(self._frozen() | state_dict, *args, **options)

    def _frozen(self) -> dict[str, Tensor]:
        weights = self.backbone.state_dict(prefix="backbone.") if self.cfg.adapter_rank else {}
        return {name: tensor for name, tensor in weights.items() if ".adapter_" not in name}

    def _translation(self, dictionary: Dictionary) -> Tensor | None:
        """Under sentence_prediction, the backbone's id for each index of the task's own dictionary."""
        if isinstance(dictionary, Vocabulary):
            return None
        if len(dictionary) == self.tokenizer.get_vocab_size() and dictionary[dictionary.nspecial].isdecimal():
            return None  # the dict.txt of fairseq's RoBERTa: other names, but the same ids
        known = self.tokenizer.get_vocab()
        unknown = next((known[name] for name in ("<unk>", "[UNK]") if name in known), 0)
        known |= dict(zip(["<s>"], self.reader.opening, strict=False))
        known |= dict(zip(["</s>"], self.reader.closing, strict=False))
        pieces = [symbol for symbol in dictionary.symbols[dictionary.nspecial :] if not symbol.startswith("madeupword")]
        if foreign := [piece for piece in pieces if piece not in known and piece != "<mask>"]:
            raise InputError(f"{foreign[0]!r} is no piece of {self.cfg.backbone}: cut the text with its tokenizer")
        return torch.tensor([known.get(symbol, unknown) for symbol in dictionary.symbols])
