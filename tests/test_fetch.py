import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from commands import assert_refused, irony

from fairseq_irony import InputError
from fairseq_irony.corpus import fetch

CONTENT = b"a line\n"


@pytest.fixture(params=["folder", "server"])
def mirror(request, tmp_path, monkeypatch):
    """A mirror of tmp_path/mirror, which holds the one file of the corpus `toy`."""
    origin = {"github": "x/y", "commit": "0", "files": {"a.txt": ["a.txt", hashlib.sha256(CONTENT).hexdigest()]}}
    monkeypatch.setattr(fetch, "sources", lambda: {"toy": {"origins": [origin]}})
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "mirror"
    (folder / "toy").mkdir(parents=True)
    (folder / "toy" / "a.txt").write_bytes(CONTENT)
    if request.param == "folder":
        yield str(folder)
        return
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_file_comes_from_the_first_mirror_that_has_it(mirror, tmp_path):
    [folder] = fetch.fetch(["toy"], tmp_path / "out", [f"{mirror}/elsewhere", mirror])
    assert (folder / "a.txt").read_bytes() == CONTENT


def test_a_file_with_a_wrong_checksum_is_discarded(mirror, tmp_path):
    (tmp_path / "mirror" / "toy" / "a.txt").write_bytes(b"another line\n")
    with pytest.raises(InputError, match=r"a\.txt: wrong checksum"):
        fetch.fetch(["toy"], tmp_path / "out", [mirror])
    assert not any((tmp_path / "out" / "toy").iterdir())


def test_an_edited_file_is_not_fetched_over(mirror, tmp_path):
    for _ in range(2):
        [folder] = fetch.fetch(["toy"], tmp_path / "out", [mirror])
    (folder / "a.txt").write_bytes(b"corrected\n")
    with pytest.raises(InputError, match="not the published file"):
        fetch.fetch(["toy"], tmp_path / "out", [mirror])
    assert (folder / "a.txt").read_bytes() == b"corrected\n"


def test_the_command_names_what_it_cannot_find(tmp_path):
    options = ["--mirror", tmp_path, "--out", tmp_path / "out"]
    assert_refused(irony("fetch", "sing", *options, check=False), "'sing'", "sign")
    assert_refused(irony("fetch", "sign", *options, check=False), "dev.txt: no such file")
