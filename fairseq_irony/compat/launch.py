"""Making `torchrun` enough. Left alone, fairseq's CPU ranks train unsynchronised, and say nothing."""

import os
from collections.abc import Callable
from typing import Any

import torch
from fairseq.distributed import utils

_stock_call_main = utils.call_main


def call_main(cfg: Any, main: Callable[..., None], **options: Any) -> None:
    world = cfg.distributed_training
    if int(os.environ.get("WORLD_SIZE", 1)) > 1 and "LOCAL_RANK" in os.environ and not world.distributed_init_method:
        world.distributed_init_method, world.distributed_no_spawn = "env://", True
        world.distributed_world_size, world.distributed_rank = int(os.environ["WORLD_SIZE"]), int(os.environ["RANK"])
        world.device_id = int(os.environ["LOCAL_RANK"])
        if cfg.common.cpu or not torch.cuda.is_available():
            world.distributed_backend = "gloo"
            cfg.checkpoint.load_checkpoint_on_all_dp_ranks = True  # fairseq broadcasts one only between GPUs
    _stock_call_main(cfg, main, **options)
