"""The referee's network: a small BERT that answers four questions about each sentence of a passage.

Shapes: B passages, T tokens, S sentences, C channels.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from fairseq_irony.checkpoints import files, int8
from fairseq_irony.text.opinion import Opinion
from fairseq_irony.tokens.arrays import Array
from fairseq_irony.tokens.passages import PADDING
from fairseq_irony.tokens.reader import tokenizer_from


class BertLayer(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = heads, nn.Dropout(dropout)
        self.query_key_value, self.attended = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.attention_norm, self.final_norm = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, x: Tensor, is_token: Tensor) -> Tensor:
        # Each is (B, heads, T, C / heads).
        query, key, value = self.query_key_value(x).view(*x.shape[:2], 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value, is_token[:, None, None])
        x = self.attention_norm(x + self.dropout(self.attended(mixed.transpose(1, 2).flatten(2))))
        out: Tensor = self.final_norm(x + self.dropout(self.narrow(functional.gelu(self.widen(x)))))
        return out


class Bert(nn.Module):
    """transformers has one too, but takes seconds to import."""

    def __init__(self, pieces: int, positions: int, width: int, heads: int, layers: int, dropout: float = 0) -> None:
        super().__init__()
        self.pieces = nn.Parameter(torch.empty(pieces, width))
        self.positions = nn.Parameter(torch.empty(positions, width))
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(BertLayer(width, heads, dropout) for _ in range(layers))

    def forward(self, tokens: Tensor, is_token: Tensor) -> Tensor:
        x: Tensor = self.norm(functional.embedding(tokens, self.pieces) + self.positions[: tokens.size(1)])
        for layer in self.layers:
            x = layer(x, is_token)
        return x


class RefereeNetwork(nn.Module):
    runs_on_one_core = False

    def __init__(self, encoder: nn.Module, width: int) -> None:
        super().__init__()
        self.encoder, self.head = encoder, nn.Linear(width, len(Opinion._fields))

    def forward(self, tokens: Tensor, sentences: Tensor) -> Tensor:
        """Logits, (B, S, 4), from the mean of each sentence's states. The arguments are `batch_passages`'."""
        states = self.encoder(tokens, sentences != PADDING)  # (B, T, C)
        last: Any = sentences.max()  # as an int, it would be fixed in a graph
        numbers = torch.arange(last + 1, device=tokens.device).unsqueeze(1)
        members = (sentences.unsqueeze(1) == numbers).to(states)  # (B, S, T)
        logits: Tensor = self.head(members @ states / members.sum(dim=-1, keepdim=True).clamp(min=1))
        return logits

    @torch.inference_mode()
    def probabilities(self, tokens: Array, sentences: Array) -> Array:
        inputs = (torch.from_numpy(rows).to(self.head.weight.device) for rows in (tokens, sentences))
        answers: Array = self(*inputs).float().sigmoid().cpu().numpy()
        return answers


def save_referee(path: Path, network: RefereeNetwork, sizes: dict[str, int], tokenizer: Any) -> None:
    weights = int8.packed({name: tensor.cpu() for name, tensor in network.state_dict().items()})
    files.save({"sizes": sizes, "tokenizer": tokenizer.to_str(), "weights": weights}, path)


def load_referee(path: Path) -> tuple[RefereeNetwork, Any]:
    """The network, and its `tokenizers.Tokenizer`."""
    saved = torch.load(path, map_location="cpu", weights_only=True)
    with torch.device("meta"):  # no weights are drawn: that takes time, and numbers that a training run counts on
        network = RefereeNetwork(Bert(**saved["sizes"]), saved["sizes"]["width"])
    network.load_state_dict(int8.unpacked(saved["weights"]), assign=True)
    return network.eval(), tokenizer_from(saved["tokenizer"])
