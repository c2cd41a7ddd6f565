"""Writing files so that a crash leaves the old ones whole, and nothing new that looks complete."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` if the block succeeds."""
    scratch = path.with_name(f"{path.name}.partial")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        if error.filename in (None, str(scratch)) or error.filename2 == str(scratch):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def replacing_files(folder: Path, old: Iterable[str]) -> Iterator[Path]:
    """A scratch folder whose files take the place of `old` in `folder` if the block succeeds. Others there stay."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    beside = folder if folder.exists() else folder.parent  # on the same file system, so that a move is a rename
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.partial-", dir=beside) as parent:
        scratch = Path(parent, "partial")  # unlike its parent, it gets the usual permissions
        scratch.mkdir()
        yield scratch
        if not folder.exists():
            scratch.rename(folder)
            return
        for name in old:
            (folder / Path(name).name).unlink(missing_ok=True)
        # With no training file, the rest does not pass for a corpus.
        for path in sorted(scratch.iterdir(), key=lambda path: path.name.startswith("train.")):
            path.replace(folder / path.name)


def holds_files(folder: Path) -> bool:
    """Hidden ones, such as what a killed run left, do not count."""
    return folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir())
