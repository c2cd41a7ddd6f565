"""Options of a model that follow from the weights it starts with."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from fairseq.models import MODEL_DATACLASS_REGISTRY

from fairseq_irony.errors import InputError


def defaults_of(cfg: Any) -> dict[str, Any]:
    return asdict(MODEL_DATACLASS_REGISTRY[cfg._name]())


def adopt(cfg: Any, implied: Mapping[str, Any], source: object) -> None:
    """Set them in the model's config, which fairseq goes on to save. Refuse any other value that the user gave."""
    defaults = defaults_of(cfg)
    for name, value in implied.items():
        if cfg[name] not in (value, defaults[name]):
            flag = "--" + name.replace("_", "-")
            raise InputError(f"{flag} is {value} in {source}, not {cfg[name]}: leave the option out")
        cfg[name] = value
