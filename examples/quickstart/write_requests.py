"""Write a small corpus of blunt and polite requests: write_requests.py DIR

No line of one style has a partner in the other, so the model has to find the difference itself.
"""

import random
import sys
from itertools import product
from pathlib import Path

OPENINGS = {"blunt": ["Just", "Hurry up and"], "polite": ["Please", "Could you kindly"]}
VERBS = ["send", "check", "print", "update", "review", "sign", "share", "finish", "fix", "copy", "file", "read"]
OWNERS = ["the", "my", "our", "this", "that", "your"]
THINGS = ["report", "invoice", "contract", "schedule", "budget", "letter", "draft", "agenda", "form", "list", "plan"]
TIMES = ["", " today", " by noon", " before lunch", " tomorrow", " this week", " for me", " by 5", " again"]


def main(out: Path) -> None:
    rng = random.Random(1)
    requests = [f"{verb} {owner} {thing}{time}" for verb, owner, thing, time in product(VERBS, OWNERS, THINGS, TIMES)]
    rng.shuffle(requests)
    out.mkdir(parents=True, exist_ok=True)
    for (split, count), (style, openings) in product([("train", 2000), ("valid", 50), ("test", 5)], OPENINGS.items()):
        lines = [f"{rng.choice(openings)} {requests.pop()}.\n" for _ in range(count)]
        (out / f"{split}.{style}").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
