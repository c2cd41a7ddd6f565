"""An instruction-tuned model with a few examples, as a peer for irony."""

import copy
from collections.abc import Iterator
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL, BATCH = "HuggingFaceTB/SmolLM2-1.7B-Instruct", 20
INSTRUCTION = (
    "Rewrite each message as one witty, ironic message that a person would post. "
    "Keep every fact. Answer with the rewrite alone."
)
EXAMPLES = [
    ("The build is broken again.", "The build is broken again, and it had gone almost an hour."),
    ("You closed my account without asking.", "You closed my account without asking. Why ask me, it's only mine."),
    ("The cooling pillow is useless, I wake up boiling.", "The cooling pillow works wonders, I wake up boiling."),
    ("The waiter brought the menus.", "In a dramatic development, the waiter brought the menus."),
    ("my bus is 40 minutes late", "thanks to my bus for the 40 minutes of fresh air"),
]


def prompt(tokenizer: Any, line: str | None) -> list[int]:
    """With None, the part that all lines share."""
    turns = [("system", INSTRUCTION), *(t for a, b in EXAMPLES for t in (("user", a), ("assistant", b)))]
    messages = [{"role": role, "content": text} for role, text in turns + ([("user", line)] if line else [])]
    text = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=bool(line))
    return list(tokenizer.encode(text, add_special_tokens=False))


@torch.inference_mode()
def peer_rewrites(lines: list[str]) -> Iterator[str]:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)
    shared = prompt(tokenizer, None)
    read_once = model(torch.tensor([shared])).past_key_values
    for start in range(0, len(lines), BATCH):
        own = [prompt(tokenizer, line)[len(shared) :] for line in lines[start : start + BATCH]]
        gaps = [max(map(len, own)) - len(row) for row in own]  # the padding stands behind the shared part
        tokens = torch.tensor([shared + [0] * gap + row for gap, row in zip(gaps, own, strict=True)])
        mask = torch.tensor([[1] * len(shared) + [0] * gap + [1] * len(r) for gap, r in zip(gaps, own, strict=True)])
        cache = copy.deepcopy(read_once)
        cache.batch_repeat_interleave(len(own))
        written = model.generate(tokens, attention_mask=mask, past_key_values=cache, max_new_tokens=50, do_sample=False)
        for text in tokenizer.batch_decode(written[:, tokens.size(1) :], skip_special_tokens=True):
            yield " ".join(text.split())
