"""A rewriter on a pretrained encoder-decoder, which the styles share. Each has its own low-rank adapters.

That is the layout of Zhu et al., with shared layers that are fluent from the start. The decoder writes the whole
sentence, and its difference from the source is the edits.
"""

import re
import sys
from collections.abc import Callable, Sequence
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
from fairseq_irony.models.spelling import Spelling
from fairseq_irony.models.style_adapters import add_style_adapters
from fairseq_irony.text import words
from fairseq_irony.text.edits import Edit, diff
from fairseq_irony.text.settings import Settings
from fairseq_irony.tokens.pieces import PAD
from fairseq_irony.tokens.reader import special_tokens
from fairseq_irony.tokens.writer import Array, Flags, Words, padded

AUTO_CLASS = "AutoModelForSeq2SeqLM"
_ORNAMENTS = (words.EMOJI, words.HASHTAG, words.URL, words.USER)  # a sentence is whole with them or without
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
        opening, closing = special_tokens(tokenizer)
        start, end = _start_and_end(network, cfg.backbone)
        writable = set(range(tokenizer.get_vocab_size())) - spelling.special
        encoder = BackboneEncoder(network, vocabulary, not cfg.full_precision)
        decoder = BackboneDecoder(network, vocabulary, [start, *opening], end, writable, not cfg.full_precision)
        super().__init__(encoder, decoder, False, settings.writable)
        self.backbone, self.spelling, self.opening, self.closing = cfg.backbone, spelling, opening, closing
        self.all_or_nothing = settings.refereed  # a recast sentence falls apart if one of its edits is left out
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

    # Words in, and edits out.

    def source_arrays(self, sources: Sequence[Words], protected: Flags | None = None) -> dict[str, Array]:
        return {"src_tokens": padded(list(map(self._source_tokens, sources)), PAD)}

    def padded_length(self, source: Words) -> int:
        return len(self._source_tokens(source))

    def _source_tokens(self, source: Words) -> list[int]:
        return [token + FIRST for token in (*self.opening, *self.spelling.encode(source), *self.closing)]

    def target_tokens(self, source: Words, rewrite: Words) -> list[int]:
        return [*(token + FIRST for token in self.spelling.encode(rewrite)), self.vocabulary.eos()]

    def read_tokens(self, source: Words, tokens: Sequence[int]) -> list[Edit]:
        rewrite = self.spelling.decode([token - FIRST for token in tokens if token >= FIRST])
        return diff(list(map(self.spelling.seen, source)), rewrite)

    def edits(self, source: Words, tokens: Sequence[int], protected: Sequence[bool]) -> list[Edit]:
        """A word that the backbone cannot spell is protected too. An edit is made whole, or it would leave a hole."""
        fixed = [
            is_fixed or not self.spelling.can_spell(word) for word, is_fixed in zip(source, protected, strict=True)
        ]
        spared = [_sparing_ornaments(source, edit) for edit in self.read_tokens(source, tokens)]
        allowed = [edit for edit in spared if _is_allowed(edit, fixed, self.may_write)]
        is_whole = all(edit in allowed or _only_misspells(edit, fixed) for edit in spared)
        return allowed if is_whole or not self.all_or_nothing else []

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


def _sparing_ornaments(source: Words, edit: Edit) -> Edit:
    """Without any emoji or link at either end of it, so that forgetting one does not cost the edit beside it."""
    start, end = edit.start, edit.end
    while start < end and source[start] in _ORNAMENTS:
        start += 1
    while start < end and source[end - 1] in _ORNAMENTS:
        end -= 1
    return Edit(start, end, edit.words)


def _only_misspells(edit: Edit, fixed: Sequence[bool]) -> bool:
    """Whether an edit does nothing, or is a bad copy of words that must stay. Leaving it out then mends the rewrite."""
    return len(edit.words) == edit.end - edit.start and all(fixed[edit.start : edit.end])


def _is_allowed(edit: Edit, fixed: Sequence[bool], may_write: Callable[[str], bool]) -> bool:
    does_something = edit.start < edit.end or bool(edit.words)
    return does_something and not any(fixed[edit.start : edit.end]) and all(map(may_write, edit.words))
