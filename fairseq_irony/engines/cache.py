"""A model's graphs, kept between runs in the user's cache folder. Without one, they are made in each run."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from zipfile import BadZipFile, ZipFile

from platformdirs import user_cache_path

from fairseq_irony import pretrained
from fairseq_irony.atomic import replacing

Graphs = dict[str, bytes]  # files by their names, as `tracing` makes them

_MOST_FILES = 16  # those that were used longest ago make room
_SAME_AS = "same as"  # the only file in an entry that stands for another
_SOURCES = ("checkpoints", "engines", "models", "tracing")  # a change in these may change a graph
_writing = Lock()  # a scratch file is named by its process alone


def key_of(parts: Iterable[bytes | memoryview]) -> str:
    digest = hashlib.sha256(_program())
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]


def key_of_file(path: Path, purpose: str) -> str:
    with path.open("rb") as file:
        return f"{purpose}-{key_of(iter(lambda: file.read(1 << 20), b''))}"


def find(key: str) -> Graphs | None:
    """An entry that is damaged counts as missing."""
    try:
        with ZipFile(_path(key)) as archive:  # which tests each file's checksum
            graphs = {name: archive.read(name) for name in archive.namelist()}
    except (OSError, BadZipFile, EOFError):
        return None
    with suppress(OSError):
        os.utime(_path(key))
    return find(graphs[_SAME_AS].decode()) if _SAME_AS in graphs else graphs


def keep(key: str, graphs: Graphs) -> None:
    """Each entry appears whole, so runs that start together only repeat each other's work."""
    with _writing, suppress(OSError, ValueError):
        path = _path(key)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # the graphs hold the model's weights
        with replacing(path) as scratch, ZipFile(scratch, "w") as archive:
            for name, contents in graphs.items():
                archive.writestr(name, contents)
        for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-_MOST_FILES]:
            old.unlink()


def keep_alias(alias: str, key: str) -> None:
    keep(alias, {_SAME_AS: key.encode()})


def _path(key: str) -> Path:
    folder = user_cache_path("fairseq-irony", appauthor=False)
    if not folder.is_absolute():  # it would be a folder named ~ in the working directory
        raise FileNotFoundError("this user has no home")
    return folder / "graphs" / f"{key}.zip"


@cache
def _program() -> bytes:
    paths = sorted(path for package in _SOURCES for path in (pretrained.PLUGIN / package).glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()
