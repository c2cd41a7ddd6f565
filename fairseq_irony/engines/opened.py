"""Opening a checkpoint, in the engine that suits it and the device."""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from fairseq_irony import compat
from fairseq_irony.engines import cache
from fairseq_irony.engines.cache import Graphs

_engines: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()  # fairseq's hub interface asks for one in each call


class Opened:
    """`device` None is a GPU if there is one. `overrides` replace options of the checkpoint's."""

    def __init__(self, path: str | os.PathLike[str], task_name: str, device: str | None, **overrides: Any) -> None:
        self._path, self._task_name, self._device, self._overrides = Path(path), task_name, device, overrides

    @cached_property
    def in_torch(self) -> tuple[Any, Any]:
        """The task and its model."""
        compat.register()  # which imports fairseq quietly
        from fairseq_irony.engines.loading import load

        return load(self._path, self._task_name, self._device, **self._overrides)

    @cached_property
    def graphs(self) -> Graphs | None:
        """None if torch is to run it."""
        alias = self._key_of_file()
        if alias and (graphs := cache.find(alias)):
            return graphs
        if not (keyed := _graphs_of(*self.in_torch)):
            return None
        key, graphs = keyed
        if alias and alias == self._key_of_file():  # a training run may have replaced the file meanwhile
            cache.keep_alias(alias, key)
        return graphs

    def _key_of_file(self) -> str | None:
        """None where only torch can tell what the file will become."""
        if self._overrides or not self._path.is_file() or not _is_cpu(self._device):
            return None
        return cache.key_of_file(self._path, self._task_name)


def engine_for(task: Any, model: Any, from_graphs: Callable[[Graphs], Any]) -> Any:
    """What `Opened` would run, for a model that fairseq has loaded: an engine made of its graphs, or else itself."""
    if model not in _engines:
        keyed = _graphs_of(task, model)
        _engines[model] = from_graphs(keyed[1]) if keyed else None
    return _engines[model] or model


def _graphs_of(task: Any, model: Any) -> tuple[str, Graphs] | None:
    """With their key in the cache."""
    weight = next(model.parameters())
    is_traceable = model._is_generation_fast and weight.is_cpu and weight.element_size() == 4  # not under --fp16
    if not (model.integer_products and is_traceable) or getattr(task, "chooser", None):
        return None
    from fairseq_irony.tracing.models import identity, trace_model

    key = cache.key_of(identity(task, model))
    if not (graphs := cache.find(key)):
        cache.keep(key, graphs := trace_model(task, model))
    return key, graphs


def _is_cpu(device: str | None) -> bool:
    """For None, whether the machine has no driver of NVIDIA's or AMD's, or torch has no use for one."""
    if device is not None:
        return device == "cpu"
    if not (os.path.exists("/dev/kfd") or _has_cuda_driver()):
        return True
    import torch

    return not torch.cuda.is_available()


def _has_cuda_driver() -> bool:
    with suppress(OSError):
        return bool(ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1"))
    return False
