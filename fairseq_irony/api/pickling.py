"""Pickling and copying an object by the checkpoint that it came from.

A model that is ready to predict holds closures, caches and weights packed for one CPU. Its checkpoint holds none.
"""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from typing_extensions import Self

from fairseq_irony import pretrained
from fairseq_irony.engines.opened import Opened
from fairseq_irony.errors import InputError

_BUNDLED = Path(pretrained.__file__).resolve().parent


@dataclass(frozen=True)
class _File:
    """A checkpoint on this machine. It is read again only if the object is pickled."""

    path: Path
    stamp: tuple[int, int] | None

    def portable(self) -> str | bytes:
        """A bundled checkpoint's name, or any other's contents."""
        if self.path.parent == _BUNDLED:
            return self.path.name
        if _stamp(self.path) != self.stamp:
            raise InputError(f"{self.path}: changed or removed since it was loaded, so the model cannot be copied")
        return self.path.read_bytes()


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


class FromCheckpoint:
    """Gives `pickle` and `copy` to a class that is made from an `Opened` checkpoint."""

    _checkpoint: _File | bytes | None = None
    _how: dict[str, Any]  # the other arguments of `Opened`

    def __init__(self, opened: Opened) -> None:
        raise NotImplementedError

    @classmethod
    def _open(cls, path: str | PathLike[str], task_name: str, device: str | None, **overrides: Any) -> Self:
        file = _File(Path(path).resolve(), _stamp(Path(path)))
        how = {"task_name": task_name, "device": device, **overrides}
        made = cls(Opened(path, **how))
        made._checkpoint, made._how = file, how
        return made

    def __getstate__(self) -> dict[str, Any]:
        if self._checkpoint is None:
            raise TypeError(f"only a {type(self).__name__} that comes from load() can be pickled or copied")
        checkpoint = self._checkpoint.portable() if isinstance(self._checkpoint, _File) else self._checkpoint
        return {"_checkpoint": checkpoint, "_how": self._how}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        checkpoint = state["_checkpoint"]
        with TemporaryDirectory() as folder:
            if isinstance(checkpoint, bytes):
                path = Path(folder, "pickled.pt")
                path.write_bytes(checkpoint)
            else:
                path = _BUNDLED / checkpoint
                self._checkpoint = _File(path, None)
            type(self).__init__(self, Opened(path, **self._how))
