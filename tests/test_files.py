"""Reading lines and tables as people save them."""

import io
import json

import pytest

from fairseq_irony import InputError
from fairseq_irony.io.lines import LONGEST_LINE, read_lines
from fairseq_irony.io.tables import open_table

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
    [("Привет".encode("cp1251"), "not UTF-8"), (b"a\0b", "not UTF-8"), (b"a" * (LONGEST_LINE + 1), "longer")],
    ids=["latin", "nul", "long"],
)
def test_an_unreadable_line_is_named(tmp_path, line, cause):
    (tmp_path / "in").write_bytes(b"fine\n" + line + b"\n")
    with pytest.raises(InputError, match=f"in, line 2: {cause}"):
        list(read_lines(tmp_path / "in"))


def shout(folder, name, content):
    (folder / name).write_text(content, encoding="utf-8")
    table, out = open_table(folder / name, "text"), io.StringIO()
    table.write_header(out, ["rewrite"])
    for row, text in table:
        table.write_row(out, row, [text.upper()])
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "wanted"),
    [
        ("a.csv", 'id,text\n1,"a,\nb"\n', 'id,text,rewrite\n1,"a,\nb","A,\nB"\n'),
        ("a.csv", "Reviews\n\nid; Text\n1;a,b\n", "Reviews\n\nid;Text;rewrite\n1;a,b;A,B\n"),
        ("a.tsv", "text\trewrite\na\tb\n", "text\trewrite\trewrite_2\na\tb\tA\n"),
        ("a.csv", "text\n=1+a\n@me hi\n", "text,rewrite\n=1+a,'=1+A\n@me hi,@ME HI\n"),
    ],
)
def test_tables_keep_their_shape(tmp_path, name, content, wanted):
    assert shout(tmp_path, name, content) == wanted


def test_json_lines_keep_their_fields(tmp_path):
    output = shout(tmp_path, "a.jsonl", '{"n": [1], "Text": "é"}\n\n{"text": null}\n')
    rows = [json.loads(line) for line in output.splitlines()]
    assert rows == [{"n": [1], "Text": "é", "rewrite": "É"}, {"text": None, "rewrite": ""}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,tweet\n1,a\n", "no column 'text'"),
        ("text,text\na,b\n", "more than one column"),
        ("id,text\n1,a\n2,b,c\n", "line 3: 3 cells"),
        ('id,text\n1,"a\n2,b\n', "line 2"),
        ('{"text": "a"}\n{"text": \n', "line 2: not a JSON object"),
        ('{"text": 5}\n', "line 1: field 'text' is not text"),
    ],
)
def test_a_broken_table_is_refused_with_its_line(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        shout(tmp_path, "a.csv", content)


def test_windows_1252_reads_as_the_same_text(tmp_path):
    lines = ["It’s “great” – café, naïve, 5 €…", "créée à Noël", "ÄÖÜ größer"] * 20_000
    (tmp_path / "in").write_bytes("\r\n".join(lines).encode("cp1252"))
    assert list(read_lines(tmp_path / "in")) == lines
