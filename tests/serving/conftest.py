import signal
import subprocess

import pytest
from commands import ENV
from served import QUEUE, TOY_DETECTOR


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    """Of the real command. Whatever the tests send it, it must log nothing, keep no file, and end quietly."""
    scratch = tmp_path_factory.mktemp("server")
    models = ["--rewriter", "default", "--detector", f"toy={TOY_DETECTOR}", "--detector", "default"]
    arguments = ["fairseq-irony", "serve", "--port", "0", "--queue", str(QUEUE), "--allow-host", "Irony.test", *models]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(arguments, env=ENV | {"TMPDIR": str(scratch)}, **output) as server:
        try:
            line = server.stdout.readline()
            assert line.startswith("Serving on http://127.0.0.1:"), line
            yield line.split()[-1]
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=60)[0] == ""
            assert not list(scratch.glob("fairseq-irony-*"))
        finally:
            server.kill()
