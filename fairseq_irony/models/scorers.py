"""Pretrained models that judge any text: how alike two are, and how likely one is."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, pad
from torch.nn.utils.rnn import pad_sequence

from fairseq_irony.errors import InputError
from fairseq_irony.models import backbone
from fairseq_irony.models.adapters import replace_linears
from fairseq_irony.models.classifier import join_windows, length_mask
from fairseq_irony.models.style_adapters import FrozenLinear
from fairseq_irony.text.english import detokenised
from fairseq_irony.text.view import view
from fairseq_irony.tokens.batching import by_length
from fairseq_irony.tokens.reader import special_tokens

_WINDOW = 250  # tokens
_CAPITAL = re.compile(r"^\w|(?<=[.!?] )\w|\bi\b")  # the start of a sentence, or the pronoun


def _plain(text: str) -> str:
    """Letter case and tokenising must earn no system a point."""
    return detokenised("".join(view(text)))


def _as_printed(text: str) -> str:
    """With the capitals that a language model expects, and a full stop, which is unlikely where a line breaks off."""
    capitalised = _CAPITAL.sub(lambda letter: letter[0].upper(), _plain(text))
    return capitalised if capitalised.endswith((".", "!", "?")) else f"{capitalised}."


def map_windows(model: Callable[[Tensor, Tensor], Tensor], windows: list[list[int]], device: torch.device) -> Tensor:
    """`model(tokens, lengths)` for each window, as rows in their order, on the CPU."""
    batches, rows = list(by_length([len(window) for window in windows], pad=True)), []
    for batch in batches:
        tokens = pad_sequence([torch.tensor(windows[i]) for i in batch], batch_first=True)
        lengths = torch.tensor([len(windows[i]) for i in batch])
        rows.append(model(tokens.to(device), lengths.to(device)).cpu())
    return torch.cat(rows)[torch.tensor([i for batch in batches for i in batch]).argsort()]


class _Scorer:
    def __init__(self, name: str, auto_class: str, option: str, device: torch.device) -> None:
        advice = f"give its folder with {option}, or leave its score out with --metrics"
        model, self.tokenizer = backbone.load_pretrained(name, auto_class, advice)
        self.model: Any = model.to(device).eval()
        self.device = device

    def _windows(self, texts: Sequence[str], opening: list[int], closing: list[int]) -> tuple[list[list[int]], Tensor]:
        """All texts' windows, and how many each has."""
        encoded = (encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False))
        cut = [[opening + ids[i : i + _WINDOW] + closing for i in range(0, len(ids) or 1, _WINDOW)] for ids in encoded]
        return list(chain.from_iterable(cut)), torch.tensor([len(windows) for windows in cut])


class SentenceEncoder(_Scorer):
    def __init__(self, name: str, device: torch.device) -> None:
        super().__init__(name, "AutoModel", "--similarity-model", device)

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> Tensor:
        """Unit vectors, (len(texts), C): the mean of each text's token states."""
        windows, counts = self._windows([f" {_plain(text)}" for text in texts], *special_tokens(self.tokenizer))
        return torch.nn.functional.normalize(join_windows(map_windows(self._pool, windows, self.device), counts))

    def _pool(self, src_tokens: Tensor, src_lengths: Tensor) -> Tensor:
        mask = length_mask(src_tokens, src_lengths)
        states: Tensor = self.model(input_ids=src_tokens, attention_mask=mask.long())[0]
        return (states * mask.unsqueeze(-1)).sum(dim=1) / src_lengths.unsqueeze(1)


class LanguageModel(_Scorer):
    def __init__(self, name: str, device: torch.device) -> None:
        super().__init__(name, "AutoModelForCausalLM", "--language-model", device)
        if self._reads_ahead():
            raise InputError(
                f"{name}: an encoder, which sees the words it is to predict; --language-model must be causal"
            )
        replace_linears(self.model, FrozenLinear)  # for its faster product

    @torch.no_grad()
    def _reads_ahead(self) -> bool:
        """transformers loads a masked language model as a causal one too, with no weight missing."""
        tokens = self.tokenizer.encode("the cat", add_special_tokens=False).ids
        rows = torch.tensor([[tokens[0], tokens[-1]], [tokens[0], tokens[0]]], device=self.device)
        first, second = (self.model(input_ids=row[None], use_cache=False).logits[0, 0] for row in rows)
        return not torch.allclose(first, second, rtol=1e-5, atol=1e-5)

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> list[tuple[list[int], list[float]]]:
        """Each text's tokens, and the negative log-probability of each in nats."""
        windows, counts = self._windows(list(map(_as_printed, texts)), [self.model.config.bos_token_id or 0], [])
        rows = zip(windows, map_windows(self._surprisal, windows, self.device).tolist(), strict=True)
        scored = []
        for count in counts.tolist():
            tokens: list[int] = []
            nats: list[float] = []
            for (_, *window), padded in islice(rows, count):
                tokens += window
                nats += padded[: len(window)]
            scored.append((tokens, nats))
        return scored

    def _surprisal(self, src_tokens: Tensor, _: Tensor) -> Tensor:
        """(B, _WINDOW). It reads left to right, so the padding comes after all that counts."""
        logits = self.model(input_ids=src_tokens[:, :-1], use_cache=False).logits
        nats = cross_entropy(logits.flatten(0, 1), src_tokens[:, 1:].flatten(), reduction="none").view(len(logits), -1)
        return pad(nats, (0, _WINDOW - nats.size(1)))
