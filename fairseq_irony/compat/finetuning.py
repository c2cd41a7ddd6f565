"""Letting --finetune-from-model stand for --task and --arch, which fairseq needs before it opens any checkpoint."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from fairseq import options

from fairseq_irony.checkpoints import files

_stock_parse = options.parse_args_and_arch


def parse_args_and_arch(parser: ArgumentParser, input_args: list[str] | None = None, *rest: Any, **more: Any) -> Any:
    typed, _ = parser.parse_known_args(input_args)
    if getattr(typed, "finetune_from_model", None) and getattr(typed, "arch", "") is None:
        saved = files.read(starting_model(typed.finetune_from_model, typed.save_dir))["cfg"]
        parser.set_defaults(task=saved["task"]["_name"], arch=saved["model"]["_name"])
    return _stock_parse(parser, input_args, *rest, **more)


def starting_model(finetune_from_model: str, save_dir: str) -> Path:
    """The checkpoint that says what is being fine-tuned. A run can resume after its starting model is gone."""
    start, last = Path(finetune_from_model), Path(save_dir, "checkpoint_last.pt")
    return last if last.exists() and not start.exists() else start
