"""What the tests of the service share."""

import json

from commands import ROOT
from typer.testing import CliRunner

from fairseq_irony.cli.main import app

TOY_DETECTOR = ROOT / "tests" / "stored" / "format1" / "text_cnn.pt"
QUEUE = 12


def command(*arguments, lines=()):
    """What a command prints. It runs in this process, which has imported torch already."""
    result = CliRunner().invoke(app, list(map(str, arguments)), input="".join(f"{line}\n" for line in lines))
    assert result.exit_code == 0, result.exception
    return result.stdout


def records(*arguments, lines):
    return list(map(json.loads, command(*arguments, "--json", lines=lines).splitlines()))
