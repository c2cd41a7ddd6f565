"""Training the referee: a large one learns from the lessons, and a small one from its answers. It needs a GPU.

referee.py learn FOLDER BACKBONE                  lessons.jsonl -> large.pt
referee.py answer FOLDER BACKBONE [SHARD SHARDS]  questions.jsonl -> answers.SHARD.npy
referee.py distil FOLDER BERT [EPOCHS]            both -> distilled.pt
referee.py polish FOLDER                          distilled.pt and both -> polished.pt; a CPU will do
"""

import gc
import json
import math
import sys
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from fairseq_irony.decoding import referee as decoding
from fairseq_irony.models.backbone import load_pretrained
from fairseq_irony.models.referee import Bert, RefereeNetwork, load_referee, save_referee
from fairseq_irony.text.opinion import Opinion
from fairseq_irony.tokens.passages import batch_passages

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
Table = NDArray[np.float32]  # a row for each sentence of a list of texts, as an Opinion, with NaN for the unknown
_LAYER_PARTS = {
    "attended": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "final_norm": "output.LayerNorm",
}


class Referee(decoding.Referee):
    network: RefereeNetwork


class Batch(NamedTuple):
    inputs: tuple[Tensor, Tensor]
    rows: Tensor  # (B, S): each sentence's row in the table, or -1


class Backbone(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Tensor, is_token: Tensor) -> Any:
        return self.model(input_ids=tokens, attention_mask=is_token.long())[0]


def large(name: str) -> Referee:
    model: Any
    model, tokenizer = load_pretrained(name)
    return Referee(RefereeNetwork(Backbone(model), model.config.hidden_size).to(DEVICE), tokenizer)


def small(name: str) -> tuple[Referee, dict[str, int]]:
    """With the weights of a pretrained BERT, and its sizes."""
    bert: Any
    bert, tokenizer = load_pretrained(name)
    config, embeddings = bert.config, bert.embeddings
    sizes = {"pieces": config.vocab_size, "positions": 200, "width": config.hidden_size}
    sizes |= {"heads": config.num_attention_heads, "layers": config.num_hidden_layers}
    encoder = Bert(**sizes, dropout=0.05)
    encoder.pieces.data = embeddings.word_embeddings.weight.data
    encoder.positions.data = (
        embeddings.position_embeddings.weight.data[:200] + embeddings.token_type_embeddings.weight.data[0]
    )
    encoder.norm = embeddings.LayerNorm
    for layer, source in zip(encoder.layers, bert.encoder.layer, strict=True):
        for ours, theirs in _LAYER_PARTS.items():
            layer.get_submodule(ours).load_state_dict(source.get_submodule(theirs).state_dict())
        parts = [getattr(source.attention.self, part).state_dict() for part in ("query", "key", "value")]
        layer.get_submodule("query_key_value").load_state_dict({k: torch.cat([p[k] for p in parts]) for k in parts[0]})
    return Referee(RefereeNetwork(encoder, config.hidden_size).to(DEVICE), tokenizer), sizes


def batches(referee: Referee, texts: Sequence[list[str]], tokens: int) -> Iterator[Batch]:
    first_rows = accumulate(map(len, texts), initial=0)
    placed = [
        (row + passage.first, passage)
        for row, passages in zip(first_rows, referee.passages(texts), strict=False)
        for passage in passages
    ]
    Random(1).shuffle(placed)
    placed.sort(key=lambda item: math.ceil(len(item[1].tokens) / 8))
    while placed:
        length = 8 * math.ceil(len(placed[-1][1].tokens) / 8)
        firsts, passages = zip(*placed[-(tokens // length) :], strict=True)
        del placed[-len(firsts) :]
        ids, sentences = (torch.from_numpy(rows).to(DEVICE) for rows in batch_passages(passages, length))
        numbers = torch.arange(int(sentences.max()) + 1, device=DEVICE)
        rows = torch.tensor(firsts, device=DEVICE).unsqueeze(1) + numbers
        yield Batch((ids, sentences), rows.where(numbers <= sentences.amax(dim=1, keepdim=True), -1))


def train(referee: Referee, texts: Sequence[list[str]], known: Table, tokens: int, rate: float, epochs: int) -> None:
    network, rng, epoch = referee.network.train(), Random(1), list(batches(referee, texts, tokens))
    table = torch.from_numpy(np.vstack([known, np.full_like(known[:1], np.nan)])).to(DEVICE)  # with a row for -1
    plan = [batch for _ in range(epochs) for batch in rng.sample(epoch, len(epoch))]
    optimizer = torch.optim.AdamW(network.parameters(), rate, betas=(0.9, 0.98), fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(plan) // 16, len(plan))
    for inputs, rows in tqdm(plan, mininterval=15):
        with torch.autocast(DEVICE.type, torch.bfloat16):
            logits = network(*inputs)
        targets = table[rows]
        loss = binary_cross_entropy_with_logits(logits.float(), targets.nan_to_num(), 1.0 - targets.isnan().float())
        (loss * rows.size(1)).backward()  # a mean over passages
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()


@torch.inference_mode()
def answer(referee: Referee, texts: Sequence[list[str]]) -> Table:
    network = referee.network.eval()
    table = torch.zeros(sum(map(len, texts)) + 1, len(Opinion._fields), device=DEVICE)
    for inputs, rows in batches(referee, texts, 32_768):
        with torch.autocast(DEVICE.type, torch.bfloat16):
            table[rows] = table[rows].maximum(network(*inputs).float().sigmoid())
    return table[:-1].cpu().numpy()


def read_rows(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as file:
        return list(map(json.loads, file))


def tabled(rows: list[Any]) -> tuple[list[list[str]], Table]:
    """Lessons, as their texts and what is known of them."""
    return [text for text, _ in rows], np.array([answers for _, known in rows for answers in known], np.float32)


def read_answers(folder: Path) -> Table:
    """Only the two answers that apply to each question are known."""
    shards = sorted(folder.glob("answers.*.npy"), key=lambda path: int(path.suffixes[0][1:]))
    return np.vstack([np.load(path) for path in shards]).astype(np.float32)


def check(referee: Referee, folder: Path) -> None:
    texts, known = tabled(read_rows(folder / "checks.jsonl"))
    for name, wanted, given in zip(Opinion._fields, known.T, answer(referee, texts).T, strict=True):
        if (asked := ~np.isnan(wanted)).any():
            print(f"{name}: AUC {roc_auc_score(wanted[asked], given[asked]):.3f} on {asked.sum()} held-out labels")


def learn(folder: Path, backbone: str) -> None:
    referee = large(backbone)
    train(referee, *tabled(read_rows(folder / "lessons.jsonl")), tokens=6_144, rate=3e-5, epochs=1)
    torch.save(referee.network.bfloat16().state_dict(), folder / "large.pt")
    check(referee, folder)


def answer_shard(folder: Path, backbone: str, shard: str = "0", shards: str = "1") -> None:
    referee, questions = large(backbone), read_rows(folder / "questions.jsonl")
    referee.network.bfloat16().load_state_dict(torch.load(folder / "large.pt", weights_only=True))
    size = math.ceil(len(questions) / int(shards))
    questions = questions[int(shard) * size :][:size]
    table = answer(referee, [text for _, text in questions])
    is_rewrite = np.array([kind == "rewrite" for kind, text in questions for _ in text])
    table[is_rewrite, :2] = table[~is_rewrite, 2:] = np.nan
    np.save(folder / f"answers.{shard}.npy", table.astype(np.float16))


def distil(folder: Path, bert: str, epochs: str = "5") -> None:
    referee, sizes = small(bert)
    texts, known = tabled(read_rows(folder / "lessons.jsonl"))
    texts += [text for _, text in read_rows(folder / "questions.jsonl")]
    train(referee, texts, np.vstack([known, read_answers(folder)]), tokens=16_384, rate=3e-4, epochs=int(epochs))
    save_referee(folder / "distilled.pt", referee.network, sizes, referee.tokenizer)
    check(referee, folder)


def polish(folder: Path) -> None:
    """The lessons on what is off limits once more, with enough of everything else to remember it."""
    network, tokenizer = load_referee(folder / "distilled.pt")
    referee, rng = Referee(network.to(DEVICE), tokenizer), Random(1)
    lessons = read_rows(folder / "lessons.jsonl")
    on_limits = [row for row in lessons if row[1][0][0] is not None]
    false_rewrites = [row for row in lessons if row[1][0][3] == 0]
    rows = rng.sample(on_limits, 80_000) + rng.sample(false_rewrites, 5_000) + rng.sample(lessons, 20_000)

    questions, answers = [text for _, text in read_rows(folder / "questions.jsonl")], read_answers(folder)
    answers[abs(answers[:, 0] - 0.5) < 0.47, 0] = np.nan  # where the large referee is in doubt, the lessons decide
    first_rows = list(accumulate(map(len, questions), initial=0))
    rows += [
        (questions[i], answers[first_rows[i] : first_rows[i + 1]]) for i in rng.sample(range(len(questions)), 45_000)
    ]

    before = {name: weight.clone() for name, weight in network.state_dict().items()}
    train(referee, *tabled(rows), tokens=3_072, rate=1e-4, epochs=1)
    # Halfway between the two, it validates better than either (Wortsman et al. 2022).
    network.load_state_dict({name: (weight + before[name]) / 2 for name, weight in network.state_dict().items()})
    sizes = torch.load(folder / "distilled.pt", weights_only=True)["sizes"]
    save_referee(folder / "polished.pt", referee.network, sizes, referee.tokenizer)
    check(referee, folder)


if __name__ == "__main__":
    gc.disable()  # millions of small lists, none of them garbage
    torch.manual_seed(1)
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would make a new plan for each shape
    commands: dict[str, Any] = {"learn": learn, "answer": answer_shard, "distil": distil, "polish": polish}
    commands[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
