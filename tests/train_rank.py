"""fairseq-train, and then this rank's weights, written beside the checkpoints."""

import os
from pathlib import Path

import torch
from fairseq_cli import train

stock_train = train.train


def train_and_keep(cfg, trainer, *rest):
    result = stock_train(cfg, trainer, *rest)
    torch.save(trainer.get_model().state_dict(), Path(cfg.checkpoint.save_dir, f"rank{os.environ['RANK']}.weights"))
    return result


train.train = train_and_keep
train.cli_main()
