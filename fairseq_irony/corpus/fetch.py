"""Downloading a public corpus, or copying it from a mirror, with every file checksummed."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pooch
import requests
import tomli

from fairseq_irony.atomic import check_replaceable
from fairseq_irony.errors import InputError


def sources() -> dict[str, Any]:
    return tomli.loads(Path(__file__).with_name("sources.toml").read_text("utf-8"))


def fetch(names: Sequence[str], out: Path, mirrors: Sequence[str] = ()) -> list[Path]:
    """Put each corpus in its own folder under `out`. With mirrors, GitHub is never asked."""
    known = sources()
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"unknown corpus {unknown[0]!r}: choose from {', '.join(known)}")
    pooch.get_logger().setLevel("WARNING")
    for name in names:
        for origin in known[name]["origins"]:
            for file, (path, sha256) in origin["files"].items():
                github = f"https://raw.githubusercontent.com/{origin['github']}/{origin['commit']}/{quote(path)}"
                _fetch_file([f"{mirror}/{name}/{file}" for mirror in mirrors] or [github], out / name / file, sha256)
    return [out / name for name in names]


def _fetch_file(places: list[str], target: Path, sha256: str) -> None:
    # pooch would replace a file that the user has edited.
    check_replaceable(target, "the published file", lambda path: pooch.file_hash(str(path)) == sha256)
    failures = []
    for place in places:
        remote = place.startswith(("http://", "https://"))
        downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty()) if remote else _copy
        try:
            pooch.retrieve(place, f"sha256:{sha256}", target.name, target.parent, downloader=downloader)
            return
        except requests.RequestException as error:
            failures.append(f"{place}: download failed ({getattr(error.response, 'status_code', 'no connection')})")
        except FileNotFoundError:
            failures.append(f"{place}: no such file")
        except ValueError:
            failures.append(f"{place}: wrong checksum, so the copy was discarded")
    raise InputError("; ".join(failures))


def _copy(source: str, target: str, _: Any) -> None:
    shutil.copyfile(source, target)
