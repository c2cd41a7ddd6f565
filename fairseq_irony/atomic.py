"""Writing files so that nothing is lost: not to a crash, a mistyped name or a second run."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from fairseq_irony.errors import InputError

_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` if the block succeeds. A pipe or device is written as it is."""
    if path.is_dir():
        raise InputError(f"{path}: a folder; name a file")
    if _is_stream(path):
        yield path
        return
    if path.exists() and not os.access(path, os.W_OK):  # a rename would not ask
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    except OSError as error:
        if error.filename in (None, str(scratch)) or error.filename2 == str(scratch):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def check_replaceable(path: Path, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """An output may take the place of an earlier one of its `kind`, as in "a report", and of nothing else."""
    if path.is_file() and not _is_stream(path) and path.stat().st_size and not is_of_kind(path):
        raise InputError(f"{path}: exists, and is not {kind}; move it, or write somewhere else")


def opens_with(mark: str) -> Callable[[Path], bool]:
    """A test of whether a file has `mark` near its start."""

    def test(path: Path) -> bool:
        with path.open("rb") as file:
            return mark.encode() in file.read(1024)

    return test


@contextmanager
def replacing_files(folder: Path, old: Iterable[str]) -> Iterator[Path]:
    """A scratch folder whose files take the place of `old` in `folder` if the block succeeds. Others there stay."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    replaced = {path for name in old if (path := folder / Path(name).name).exists()}
    beside = folder if folder.exists() else folder.parent  # on the same file system, so that a move is a rename
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.partial-", dir=beside) as parent:
        scratch = Path(parent, "partial")  # unlike its parent, it gets the usual permissions
        scratch.mkdir()
        yield scratch
        if not folder.exists():
            scratch.rename(folder)
            return
        # The training files come last: without them, the rest does not pass for a corpus.
        names = sorted((path.name for path in scratch.iterdir()), key=lambda name: (name.startswith("train."), name))
        for path in (folder / name for name in names):
            if path.exists() and path not in replaced:
                raise InputError(f"{path}: something else wrote this file; move it, or choose another --out")
        for path in replaced:
            path.unlink(missing_ok=True)
        for name in names:
            (scratch / name).replace(folder / name)


def holds_files(folder: Path) -> bool:
    """Hidden ones, such as what a killed run left, do not count."""
    return folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir())


@contextmanager
def locked(folder: Path, name: str) -> Iterator[Path]:
    """Keep other runs out of `folder`, by a lock on the file that is yielded. It ends with its process at latest."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f".{name}.lock"
    try:
        held = FileLock(path).acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder}: another run is using this folder") from None
    with held:
        yield path


def remove_scratch_files(folder: Path, pattern: str) -> None:
    """What `replacing` left of the files like `pattern` when its process was killed. Hold the folder's lock."""
    for path in folder.glob(f".{pattern}.*.partial"):
        path.unlink()


def _is_stream(path: Path) -> bool:
    return str(path).startswith(_STREAMS) or path.is_fifo() or path.is_char_device()
