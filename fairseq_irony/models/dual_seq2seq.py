"""A rewriter on a pretrained encoder-decoder, which the styles share. Each has its own low-rank adapters.

That is the layout of Zhu et al., with shared layers that are fluent from the start. The decoder writes the whole
sentence, and its difference from the source is the edits.
"""

import re
import sys
from dataclasses import dataclass, field
from typing import Any

from fairseq.dataclass import FairseqDataclass
from fairseq.models import register_model
from torch import Tensor
from typing_extensions import Self

from fairseq_irony.data.vocabulary import Vocabulary
from fairseq_irony.errors import InputError
from fairseq_irony.models import backbone
from fairseq_irony.models.adapters import is_same_sample, weight_sample
from fairseq_irony.models.dual_model import DualModel
from fairseq_irony.models.seq2seq_backbone import FIRST, BackboneDecoder, BackboneEncoder
from fairseq_irony.models.seq2seq_notation import BackboneNotation
from fairseq_irony.models.spelling import Spelling
from fairseq_irony.models.style_adapters import add_style_adapters
from fairseq_irony.text.settings import Settings

AUTO_CLASS = "AutoModelForSeq2SeqLM"
_SPARE_POSITIONS = 20  # for special tokens, and the constant in the search's length limit
_has_letter = re.compile("[A-Za-z]").search
_FEWEST_TOKENS = 4  # that a word must be allowed


@dataclass
class Seq2seqConfig(FairseqDataclass):
    backbone: str = field(
        default="google/flan-t5-small", metadata={"help": "an encoder-decoder: a Hugging Face name, or a folder"}
    )
    adapter_rank: int = field(default=16, metadata={"help": "rank of each style's adapters"})
    full_precision: bool = field(default=False, metadata={"help": "train in float32 even where bfloat16 is faster"})


@register_model("dual_seq2seq", dataclass=Seq2seqConfig)
class DualSeq2seq(DualModel):
    word_reward = 0.4  # each token costs probability, so the likeliest output is too often one that breaks off
    backbone_sample: Tensor

    def __init__(
        self, cfg: Seq2seqConfig, network: Any, tokenizer: Any, vocabulary: Vocabulary, settings: Settings
    ) -> None:
        spelling = Spelling(tokenizer, settings.english, _longest_word(network.config, settings.max_words))
        notation = BackboneNotation(vocabulary, settings, spelling)
        start, end = _start_and_end(network, cfg.backbone)
        writable = set(range(tokenizer.get_vocab_size())) - spelling.special
        encoder = BackboneEncoder(network, vocabulary, not cfg.full_precision)
        decoder = BackboneDecoder(
            network, vocabulary, [start, *notation.opening], end, writable, not cfg.full_precision
        )
        super().__init__(encoder, decoder, notation, integer_products=False)
        self.backbone = cfg.backbone
        if settings.refereed:
            lettered = {token for piece, token in tokenizer.get_vocab().items() if _has_letter(piece)}
            self.word_symbols = frozenset(token + FIRST for token in lettered & writable)

        self.register_buffer("backbone_sample", weight_sample(encoder))
        add_style_adapters(network, cfg.adapter_rank, network.get_output_embeddings())

    @classmethod
    def build_model(cls, cfg: Seq2seqConfig, task: Any) -> Self:
        if cfg.adapter_rank < 1:
            raise InputError(f"--adapter-rank is at least 1, not {cfg.adapter_rank}")
        network, tokenizer = backbone.load_pretrained(cfg.backbone, AUTO_CLASS, "give its folder with --backbone")
        return cls(cfg, network, tokenizer, task.vocabulary, task.settings)

    def train(self, mode: bool = True) -> Self:
        """The backbone runs without dropout, which is slow on a CPU, and frozen weights cannot overfit."""
        super().train(mode)
        self.decoder.network.eval()
        return self

    def speed_up(self) -> None:
        """Nothing to fix: the two styles' adapters cannot both be merged into the one backbone."""

    @property
    def trained_weight(self) -> Tensor:
        adapter: Tensor = next(weight for weight in self.parameters() if weight.requires_grad)
        return adapter

    # A checkpoint holds the adapters alone. The backbone is loaded by its name.

    def state_dict(self, *_: Any, prefix: str = "", **__: Any) -> dict[str, Tensor]:
        trained = {name: weight.detach() for name, weight in self.named_parameters() if ".adapter_" in name}
        return {prefix + name: tensor for name, tensor in (trained | {"backbone_sample": self.backbone_sample}).items()}

    def load_state_dict(self, state_dict: dict[str, Tensor], *_: Any, **__: Any) -> Any:
        self.upgrade_state_dict(state_dict)
        is_same = is_same_sample(state_dict["backbone_sample"], self.backbone_sample)
        if not is_same or state_dict.keys() != self.state_dict().keys():
            raise InputError(f"{self.backbone} is not the backbone that these adapters were trained on")
        return super().load_state_dict(state_dict, strict=False)


def _start_and_end(network: Any, name: str) -> tuple[int, int]:
    """The token that starts the network's decoder, and the one with which it ends a text."""
    config = network.generation_config
    end = config.eos_token_id[0] if isinstance(config.eos_token_id, list) else config.eos_token_id
    if end is None:
        raise InputError(f"{name}: its config has no eos_token_id, so a rewrite could not end")
    starts = (config.decoder_start_token_id, config.bos_token_id, end)
    return next(token for token in starts if token is not None), end


def _longest_word(config: Any, max_words: int) -> int:
    """In tokens, such that a window fits the backbone's positions, and so does a rewrite of twice its length."""
    positions: int = getattr(config, "max_position_embeddings", None) or sys.maxsize  # T5's have no end
    room = (positions - _SPARE_POSITIONS) // 2
    if room < _FEWEST_TOKENS * max_words:
        raise InputError(f"this backbone has {positions} positions: give --max-words {max(1, room // _FEWEST_TOKENS)}")
    return room // max_words
