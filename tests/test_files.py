"""Reading lines as people save them, and writing the answers."""

import gzip
import json
import subprocess

import pytest
import torch
from commands import ENV
from typer.main import get_command
from typer.testing import CliRunner

from fairseq_irony import InputError
from fairseq_irony.cli.main import app
from fairseq_irony.cli.stream import Answer, Stream
from fairseq_irony.io import source
from fairseq_irony.io.lines import LONGEST_LINE, read_lines
from fairseq_irony.io.source import reading_as
from fairseq_irony.models.embeddings import load_embeddings

LINES = ["café ☕", "", "a\u2028b\tc"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("newline", "last"), [("\n", "\n"), ("\r\n", "\r\n"), ("\r", "\r"), ("\n", "")])
def test_encodings_and_line_ends_make_no_difference(tmp_path, encoding, newline, last):
    lines = LINES * 30_000  # several blocks
    (tmp_path / "in").write_bytes((newline.join(lines) + last).encode(encoding))
    assert list(read_lines(tmp_path / "in")) == lines


@pytest.mark.parametrize("content", [b"", b"a", b"a\n", b"\n"])
def test_files_shorter_than_a_byte_order_mark(tmp_path, content):
    (tmp_path / "in").write_bytes(content)
    assert list(read_lines(tmp_path / "in")) == content.decode().splitlines()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("naïve".encode("cp1252"), "not UTF-8.*--encoding"),
        ("🙃".encode()[:3], "not UTF-8.*--encoding"),
        ("ab".encode("utf-16-le"), "not UTF-8.*NUL.*--encoding"),
        (b"a" * (LONGEST_LINE + 1), "longer"),
    ],
    ids=["latin", "cut", "nul", "long"],
)
@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_an_unreadable_line_is_named(tmp_path, line, cause, newline):
    (tmp_path / "in").write_bytes(newline.join([b"fine " * 20] * 3000 + [line]))
    with pytest.raises(InputError, match=f"in, line 3001: {cause}"):
        list(read_lines(tmp_path / "in"))


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("windows-1252", "It’s €5"),
        ("shift_jis", "大阪"),
        ("mac_roman", "Noël"),
        ("latin2", "Łódź"),
        ("utf-16-be", "é"),
    ],
)
def test_a_named_encoding_is_read_and_a_mark_overrules_it(tmp_path, encoding, line):
    (tmp_path / "named").write_bytes(line.encode(encoding))
    (tmp_path / "marked").write_bytes(line.encode("utf-8-sig"))
    with reading_as(encoding):
        assert [*read_lines(tmp_path / "named"), *read_lines(tmp_path / "marked")] == [line, line]
    with pytest.raises(InputError, match="line 1: not UTF-8"):
        list(read_lines(tmp_path / "named"))


def test_every_command_that_reads_text_takes_an_encoding(tmp_path):
    for name in "rewrite detect prepare train binarize evaluate sheet ranks export".split():
        assert "encoding" in [option.name for option in get_command(app).commands[name].params]
    (tmp_path / "a").write_bytes("très bien ici et là\n".encode("latin-1"))
    command = ["evaluate", "--source", str(tmp_path / "a"), "--output", str(tmp_path / "a"), "--metrics", "self_bleu"]
    assert "100.0" in CliRunner().invoke(app, [*command, "--encoding", "latin-1"]).stdout
    assert "line 1: not UTF-8" in str(CliRunner().invoke(app, command).exception)
    assert "unknown --encoding 'hex'" in str(CliRunner().invoke(app, [*command, "--encoding", "hex"]).exception)


@pytest.mark.parametrize("head", ["2 2\n", ""], ids=["word2vec", "glove"])
def test_embeddings_are_utf_8_whatever_else_is(tmp_path, head):
    (tmp_path / "vectors").write_text(f"{head}café 1 2 \nother 3 4\n", "utf-8")
    table = torch.nn.Embedding.from_pretrained(torch.zeros(2, 2))
    with reading_as("latin-1"):
        load_embeddings(str(tmp_path / "vectors"), ["<s>", "▁café"], table)
    assert table.weight.tolist() == [[0, 0], [1, 2]]
    with pytest.raises(InputError, match="not a word and 3 numbers"):
        load_embeddings(str(tmp_path / "vectors"), ["▁café"], torch.nn.Embedding(1, 3))


def shout(texts):
    return [Answer([text.upper()], {"text": text}) for text in texts]


def test_out_is_whole_or_untouched(tmp_path):
    path, out = tmp_path / "in.txt", tmp_path / "out.txt.gz"
    path.write_text("a\n")
    Stream(path, None, out).write(shout, ["rewrite"], as_json=False)
    path.write_bytes(b"fine\n" * 60_000 + b"\xff")
    with pytest.raises(InputError, match="line 60001"):
        Stream(path, None, out).write(shout, ["rewrite"], as_json=False)
    assert gzip.decompress(out.read_bytes()) == b"A\n"
    assert sorted(tmp_path.iterdir()) == [path, out]


def test_out_may_not_be_the_input_by_any_name(tmp_path):
    (tmp_path / "in").write_text("a\n")
    (tmp_path / "link").symlink_to(tmp_path / "in")
    with pytest.raises(InputError, match="overwrite an input"):
        Stream(tmp_path / "in", None, tmp_path / "link")


def test_output_that_is_redirected_onto_the_input_is_refused(tmp_path):
    (path := tmp_path / "a.txt").write_text("I hate this.\n")
    with path.open("a") as out:
        command = ["fairseq-irony", "rewrite", path]
        result = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, env=ENV, text=True, timeout=60)
    assert (result.returncode, path.read_text()) == (1, "I hate this.\n")
    assert "redirected onto this input" in result.stderr


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.md", ["---", "title: x", "---", "P", "---", "P", "---"]),
        ("a.txt", ["P", "```sh", "x", "~~~", "", "```", "P"]),
        ("a.txt", ["````", "```", "x", "````", "P", "~~~", "```", "    ~~~", "x", "~~~~ ", "P"]),
        ("a.md", ["1. ```", "   x", "   ```", "P", "> ```", "> x", "P"]),
    ],
)
def test_fenced_code_and_front_matter_do_not_reach_the_model(tmp_path, monkeypatch, name, lines):
    monkeypatch.setattr(source, "_CHUNK", 20)  # so that a fence spans blocks
    (tmp_path / name).write_text("\n".join(lines))
    asked = []
    stream = Stream(tmp_path / name, None, tmp_path / "out", lambda line: Answer([line], {}))
    stream.write(lambda texts: asked.extend(texts) or shout(texts), ["rewrite"], as_json=False)
    assert (tmp_path / "out").read_text().splitlines() == lines
    assert asked == (lines[3:] if lines[0] == "---" else ["P"] * lines.count("P"))


def test_rewrite_says_which_lines_are_not_prose():
    lines = ["---", "~~~ I hate rain ~~~", "```x``` I hate rain", "---", "```", "I hate rain."]
    result = CliRunner().invoke(app, ["rewrite", "--json"], input="\n".join(lines))
    records = list(map(json.loads, result.stdout.splitlines()))
    assert [record.get("reason") == "not prose" for record in records[1:3] + records[4:]] == [False, False, True, True]
    assert records[-1]["rewrite"] == "I hate rain."
    assert "line 5: this code fence is never closed" in result.stderr


def test_the_more_candidates_are_wanted_the_fewer_lines_are_held(tmp_path):
    lines = [f"{number:0>100}" for number in range(1000)]
    (tmp_path / "in.txt").write_text("\n".join(lines) + "\n")
    usual, small = (list(Stream(tmp_path / "in.txt", None, nbest=nbest).blocks) for nbest in (1, 100))
    assert len(usual) == 1
    assert max(map(len, small)) < 30
    assert [item.text for block in small for item in block] == lines
