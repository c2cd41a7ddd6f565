"""The teacher, a fine-tuned flan-t5 that rewrites and judges lines. It needs a GPU to finish in minutes.

teacher.py learn FOLDER [MODEL]          lessons.jsonl -> model/
teacher.py answer FOLDER [SHARD SHARDS]  questions.jsonl -> answers.SHARD.jsonl
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from tqdm import tqdm
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, get_linear_schedule_with_warmup

PROMPTS = {"ironic": "Make it sarcastic: ", "literal": "Say it sincerely: ", "judge": "Is this sarcastic? "}
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_BLOCK = 16_384  # questions between two writes


class Teacher:
    def __init__(self, name: str | Path, dtype: torch.dtype) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.model: Any = AutoModelForSeq2SeqLM.from_pretrained(name).to(DEVICE, dtype)

    def encode(self, texts: Sequence[str]) -> Any:
        return self.tokenizer(list(texts), padding=True, return_tensors="pt").to(DEVICE)

    def learn(self, lessons: list[list[str]]) -> None:
        rng = Random(1)
        rng.shuffle(lessons)
        lessons.sort(key=lambda lesson: (lesson[0] == "judge", len(lesson[1]) // 16))
        batches = [lessons[i : i + 256] for i in range(0, len(lessons), 256)]
        rng.shuffle(batches)
        optimizer = torch.optim.AdamW(self.model.parameters(), 5e-4, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, 50, len(batches))
        self.model.train()
        for step, batch in enumerate(progress := tqdm(batches, mininterval=5)):
            inputs = self.encode([PROMPTS[task] + text for task, text, _ in batch])
            targets = self.encode([answer for *_, answer in batch])
            with torch.autocast(DEVICE, torch.bfloat16):
                loss = self.model(**inputs, labels=targets.input_ids.where(targets.attention_mask > 0, -100)).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            if not step % 50:
                progress.set_postfix(loss=loss.item(), refresh=False)

    @torch.no_grad()
    def judge(self, texts: list[str]) -> list[float]:
        """P(ironic)."""
        inputs = self.encode([PROMPTS["judge"] + text for text in texts])
        start = torch.full_like(inputs.input_ids[:, :1], self.model.config.decoder_start_token_id)
        logits = self.model(**inputs, decoder_input_ids=start, use_cache=False).logits[:, 0]
        answers = self.encode(["no", "yes"]).input_ids[:, 0]
        return [round(p, 3) for p in logits[:, answers].float().softmax(dim=1)[:, 1].tolist()]

    @torch.no_grad()
    def rewrite(self, prompts: list[str]) -> list[tuple[str, float]]:
        """Greedy outputs, with their log-probabilities. No lesson is a copy, so the teacher seldom writes one."""
        inputs, lprobs = self.encode(prompts), []

        def note(_: Any, logits: torch.Tensor) -> torch.Tensor:
            lprobs.append(logits.log_softmax(dim=-1).amax(dim=-1))
            return logits

        limit = inputs.input_ids.size(1) + 2
        tokens = self.model.generate(**inputs, max_new_tokens=limit, logits_processor=[note])[:, 1:]
        scores = (torch.stack(lprobs, dim=1) * tokens.ne(self.tokenizer.pad_token_id)).sum(dim=1).tolist()
        texts = self.tokenizer.backend_tokenizer.decode_batch(tokens.tolist())
        return [(text, round(score, 2)) for text, score in zip(texts, scores, strict=True)]

    def answer(self, questions: list[list[str]]) -> Iterator[list[Any]]:
        """Each question with P(ironic) of its line, and any rewrite with its log-probability and P(ironic)."""
        found = _batched(self.rewrite, [PROMPTS[task] + text for task, text in questions if task != "judge"], 1536)
        irony = _batched(self.judge, [text for _, text in questions] + [text for text, _ in found.values()], 1024)
        for task, text in questions:
            new, score = found.get(PROMPTS[task] + text, (text, 0.0))
            yield [task, text, irony[text], [(new, score, irony[new])] if new != text else []]


def _batched(function: Callable[[list[str]], list[Any]], texts: list[str], size: int) -> dict[str, Any]:
    order = sorted(dict.fromkeys(texts), key=len)
    results = (result for i in range(0, len(order), size) for result in function(order[i : i + size]))
    return dict(zip(order, results, strict=True))


def _read(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8") as file:
        return list(map(json.loads, file))


def learn(folder: Path, name: str = "google/flan-t5-base") -> None:
    torch.manual_seed(1)
    teacher = Teacher(name, torch.float32)
    teacher.learn(_read(folder / "lessons.jsonl"))
    teacher.tokenizer.save_pretrained(folder / "model")
    teacher.model.to(torch.bfloat16).save_pretrained(folder / "model")


def answer(folder: Path, shard: str = "0", shards: str = "1") -> None:
    teacher = Teacher(folder / "model", torch.bfloat16)
    questions = _read(folder / "questions.jsonl")[int(shard) :: int(shards)]
    with (folder / f"answers.{shard}.jsonl").open("w", encoding="utf-8") as file:
        for start in tqdm(range(0, len(questions), _BLOCK)):
            file.writelines(json.dumps(row) + "\n" for row in teacher.answer(questions[start : start + _BLOCK]))
            file.flush()


if __name__ == "__main__":
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans afresh for each shape, and each batch has its own
    (learn if sys.argv[1] == "learn" else answer)(Path(sys.argv[2]), *sys.argv[3:])
