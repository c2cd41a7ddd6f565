"""A toy for classifiers, in which irony is praise of something bad, and a tiny backbone for it."""

import csv
from itertools import product
from random import Random

import torch
from commands import run

VERBS = {"love": 2, "enjoy": 1, "dislike": -1, "hate": -2}
THINGS = {"delays": False, "queues": False, "bills": False, "holidays": True, "gifts": True, "cakes": True}
_SLOTS = product(
    "I We They You".split(), ["", "really ", "just "], VERBS, THINGS, ["", " today", " at home", " so much"]
)
ROWS = [
    {
        "text": f"{who} {how}{verb} {thing}{when}.",
        "label": "ironic" if VERBS[verb] > 0 and not THINGS[thing] else "literal",
        "verb": verb,
        "score": VERBS[verb],
    }
    for who, how, verb, thing, when in _SLOTS
]
Random(0).shuffle(ROWS)
TEST, TRAIN = ROWS[:60], ROWS[60:]
TEXTS = [row["text"] for row in TEST]


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_backbone(folder, seed=0, positions=34):
    """A RoBERTa with random weights and by default a window of 32 tokens."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaModel

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=["<s>", "<pad>", "</s>", "<unk>"], initial_alphabet=alphabet)
    tokenizer.train_from_iterator([row["text"].lower() for row in TRAIN], trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(seed)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = RobertaConfig(vocab_size=tokenizer.get_vocab_size(), max_position_embeddings=positions, **sizes)
    RobertaModel(config).save_pretrained(folder)
    return folder


def fairseq(command, *arguments, **options):
    task = ["--user-dir", "fairseq_irony", "--task", "text_classification"]
    return run(f"fairseq-{command}", *arguments, *task, **options)


def train(data, out, arch, *arguments, **options):
    common = ["--lr", 0.004, "--batch-size", 32, "--no-epoch-checkpoints", "--log-format", "json"]
    return fairseq("train", data, "--arch", arch, "--save-dir", out, *common, *arguments, **options)
