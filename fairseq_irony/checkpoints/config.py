"""From the config that a checkpoint stores to the one that its model is built and run with."""

from ast import literal_eval
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from fairseq.dataclass.configs import GenerationConfig
from fairseq.dataclass.utils import overwrite_args_by_name
from fairseq.models import MODEL_DATACLASS_REGISTRY
from fairseq.tasks import TASK_DATACLASS_REGISTRY, TASK_REGISTRY
from omegaconf import DictConfig, OmegaConf

from fairseq_irony.errors import InputError

# For an option's metadata: the value that training was given does not carry over to the checkpoint's users.
NOT_RESTORED = {"restored": False}


def restored(saved: Mapping[str, Any], overrides: dict[str, Any] | None) -> DictConfig:
    task, model = saved["task"], saved["model"]
    config = OmegaConf.create(
        {
            # fairseq's hub interface reads these groups, which an exported checkpoint lacks.
            "dataset": {"max_tokens": None, "batch_size": None, "num_shards": 1, "shard_id": 0},
            "tokenizer": None,
            "bpe": None,
            **saved,
            "generation": _generation_defaults(task["_name"]),
            "task": fresh_options(task),
            "model": asdict(MODEL_DATACLASS_REGISTRY[model["_name"]]()) | dict(model),  # with options that came later
        }
    )
    if overrides:
        overwrite_args_by_name(config, overrides)
    return config


def fresh_options(task: Mapping[str, Any]) -> dict[str, Any]:
    """A task's saved options, with those that are NOT_RESTORED back at their defaults."""
    options = fields(TASK_DATACLASS_REGISTRY[task["_name"]])
    return dict(task) | {option.name: option.default for option in options if not option.metadata.get("restored", True)}


def _generation_defaults(task_name: str) -> dict[str, Any]:
    own = getattr(TASK_REGISTRY[task_name], "command_defaults", {})
    return {name: own.get(name, value) for name, value in asdict(GenerationConfig()).items()}


def check_overrides(config: DictConfig, overrides: Mapping[str, Any], has_task: bool) -> None:
    """Refuse the --model-overrides that would do nothing.

    fairseq-generate and -interactive have built their task already, so only the model's options can act.
    fairseq-validate builds it from `config`, and mixes the overrides with all its other options.
    """
    groups = ["model"] if has_task else ["model", "task", "criterion"]
    typed = overrides if has_task else literal_eval(overrides.get("model_overrides", "{}"))
    for name, value in typed.items():
        if any(name in config[group] for group in groups) or (name in groups and isinstance(value, dict)):
            continue
        if name in config.task or name in config.generation:
            raise InputError(f"--model-overrides cannot change {name}: give --{name.replace('_', '-')} instead")
        raise InputError(f"--model-overrides: a {config.model._name} has no option {name!r}")
