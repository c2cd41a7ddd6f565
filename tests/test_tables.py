"""Tables of every kind: each comes back as it was typed, with more columns, or is refused with its line."""

import csv
import io
import json
import tracemalloc
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairseq_irony import InputError
from fairseq_irony.cli.stream import Answer, Stream
from fairseq_irony.io import source, workbook
from fairseq_irony.io.rows import Unquoted
from fairseq_irony.io.tables import read_texts


def run(path, out, column=None, columns=("rewrite",), answer=lambda text: [text.upper()]):
    Stream(path, column, out).write(lambda texts: [Answer(answer(text), {}) for text in texts], columns, as_json=False)
    return out


def shout(folder, name, content, out=None, **options):
    (folder / name).write_bytes(content.encode())
    return run(folder / name, folder / (out or f"out.{name}"), **options).read_bytes().decode()


@pytest.mark.parametrize(
    ("name", "content", "wanted"),
    [
        ("a.csv", 'id,text\n1,"a,\nb"\n', 'id,text,rewrite\n1,"a,\nb","A,\nB"\n'),
        ("a.csv", "Reviews\n\nid; Text\n1;a,b\n", "Reviews\n\nid;Text;rewrite\n1;a,b;A,B\n"),
        ("a.csv", "Sales, May\n\nid,text\n1,a\n\n2,b", "Sales, May\n\nid,text,rewrite\n1,a,A\n\n2,b,B\n"),
        ("a.csv", '\ufeff"id","text"\r\n"007", a\r\n', '\ufeff"id","text",rewrite\r\n"007", a, A\r\n'),
        ("a.csv", 'id, text, n\n1, "a, b", c\n', 'id,text,n,rewrite\n1,"a, b",c,"A, B"\n'),
        ("a.csv", 'sep=,\ntext\na,\n"b" c, d\n', 'sep=,\ntext,rewrite\n"a,","A,"\n"""b"" c, d","""B"" C, D"\n'),
        ("a.csv", "id,text\n1,a\n\ufeffid,text\n2,text\n", "id,text,rewrite\n1,a,A\n\ufeffid,text\n2,text,TEXT\n"),
        ("a.csv", "text\n=1+a\n@me hi\n", "text,rewrite\n=1+a,'=1+A\n@me hi,@ME HI\n"),
        ("a.tsv", 'id\ttext\nx\t"a\nb\tc"\n', 'id\ttext\trewrite\nx\t"a\nb\tc"\t"A\nB\tC"\n'),
        ("a.tsv", 'id\ttext\n1\t"a\n2\tb"\n', 'id\ttext\trewrite\n1\t"a\t"A\n2\tb"\tB"\n'),
        ("a.jsonl", '{"n":1.10,"Text":"\\u00e9"}\n\n', '{"n":1.10,"Text":"\\u00e9", "rewrite": "É"}\n'),
        ("a.jsonl", '{"text": "a\\ud83d"}', '{"text": "a\\ud83d", "rewrite": "A\ufffd"}\n'),
        ("a.json", '{"text": null, "rewrite": 1e999}', '{"text": null, "rewrite": 1e999, "rewrite_2": ""}\n'),
        ("a.json", '[\n {\n  "text": "a"\n }\n]\n', '[\n {\n  "text": "a",\n  "rewrite": "A"\n }\n]\n'),
        ("a.json", "[]\n", "[]\n"),
    ],
)
def test_tables_keep_their_shape(tmp_path, name, content, wanted):
    assert shout(tmp_path, name, content) == wanted


def test_no_two_columns_share_a_name(tmp_path):
    output = shout(tmp_path, "a.csv", "text,Rewrite\na,b\n", columns=["rewrite", "rewrite_2"])
    assert output == "text,Rewrite,rewrite_2,rewrite_3\na,b,A,\n"


def test_a_dotted_column_reaches_a_nested_field(tmp_path):
    (tmp_path / "a.json").write_text('[{"a": {"B": ["x"]}}, {"a.b.0": "y"}]')
    assert read_texts(tmp_path / "a.json", "a.b.0", "", "") == ["x", "y"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,tweet\n1,a\n", "line 1: no column 'text'"),
        ("who,kind,note\nann,image,a\nbob,text,b\n", "line 1: no column 'text'"),
        ("who,kind\n\nann,text\n\nbob,text\n", "line 1: no column 'text'"),
        ("kind,note\n1,text,a\n", "line 1: no column 'text'"),
        ("id;note\n1;a, text\n", "line 1: no column 'text'"),
        ("text,text\na,b\n", "more than one column"),
        ("id,text\n1,a\n2,b,c\n", "line 3: 3 cells"),
        ("id,text\n1,a cut\nline\n", "line 3: 1 cell"),
        ("id,text\n1,a\ntext,id\nb,2\n", "line 3: a second header"),
        ('id,text\n1,"a\n2,b\n', "line 2: a cell that starts with a quote"),
        pytest.param(f"id,text\n1,{'a' * 200_000}\n", "line 2: longer than the limit", id="long"),
        ('{"text": "a"}\n{"text": \n', "line 2: not a JSON object"),
        ('{"text": 5}\n', "line 1: field 'text' is not text"),
        ('[{"text": "a"},\n"b"]', "line 2: not a JSON object"),
        ('[{"text": "a"},\n{"text": "b"}', "line 2: the JSON array is not closed"),
        pytest.param('{"text": ' + "[" * 50_000, "line 1: .* nested too deeply", id="deep"),
    ],
)
def test_a_broken_table_is_refused_with_its_line(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        shout(tmp_path, "a.csv", content)


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        ('id,text\n1,"a\n2,b"\n', "line 2: a quoted cell runs on"),
        ("text,note\na cut\nline,b\n", "line 2: 1 cell in a table of 2"),
        ('id,text\n1,"Dear Sam\nwell, then"\n', None),
    ],
)
def test_a_row_that_may_be_merged_or_split_gets_a_warning(tmp_path, capsys, content, doubt):
    shout(tmp_path, "a.csv", content)
    assert doubt in capsys.readouterr().err if doubt else not capsys.readouterr().err


TEXTS = st.lists(st.text('ab é,;\t|"\n\r[]{}\\', max_size=6), min_size=1, max_size=5)


@settings(max_examples=60)
@given(texts=TEXTS, separator=st.sampled_from(",;\t|"), quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
def test_whatever_the_csv_module_writes_comes_back(tmp_path_factory, texts, separator, quoting):
    rows, content = [["id", "text"], *([str(i), text] for i, text in enumerate(texts))], io.StringIO()
    csv.writer(content, delimiter=separator, quoting=quoting).writerows(rows)
    output = shout(tmp_path_factory.mktemp("t"), "a.csv", content.getvalue())
    wanted = [["id", "text", "rewrite"], *([*row, row[1].upper()] for row in rows[1:])]
    assert list(csv.reader(io.StringIO(output, newline=""), delimiter=separator)) == wanted


@settings(max_examples=60)
@given(texts=TEXTS, chunk=st.integers(1, 30), indent=st.sampled_from([None, 1]))
def test_a_json_array_comes_back_wherever_its_chunks_end(tmp_path_factory, texts, chunk, indent):
    rows = [{"text": text, "more": [True, -1.5, {}]} for text in texts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "_CHUNK", chunk)
        output = shout(tmp_path_factory.mktemp("t"), "a.json", json.dumps(rows, indent=indent))
    assert json.loads(output) == [row | {"rewrite": row["text"].upper()} for row in rows]


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_memory_does_not_grow_with_the_rows(tmp_path, name):
    cells = ["word " * 4000] * 1000  # 20 MB
    content = "\n".join(["text", *cells]) if name == "a.csv" else json.dumps([{"text": cell} for cell in cells])
    (tmp_path / name).write_text(content)
    tracemalloc.start()
    run(tmp_path / name, tmp_path / f"out.{name}", answer=lambda text: ["x"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


@pytest.mark.parametrize(
    ("name", "content", "out", "wanted"),
    [
        ("a.txt", "a, b\n", "b.csv", '\ufefftext,rewrite\n"a, b","A, B"\n'),
        ("a.csv", "id,text\n01,a\n", "b.json", '[\n  {"id": "01", "text": "a", "rewrite": "A"}\n]\n'),
        ("a.json", '[{"text": "a", "n": [1.0]}]', "b.jsonl", '{"text": "a", "n": [1.0], "rewrite": "A"}\n'),
        ("a.json", '[{"text": "=a"}, {"text": "", "n": -1e3}]', "b.tsv", "text\tn\trewrite\n'=a\t\t'=A\n\t-1e3\t\n"),
    ],
)
def test_the_name_of_out_chooses_the_kind_of_table(tmp_path, name, content, out, wanted):
    assert shout(tmp_path, name, content, out) == wanted


@pytest.fixture
def book(tmp_path):
    made = openpyxl.Workbook()
    made.active.append(["about this file"])
    sheet = made.create_sheet("reviews")
    for row in ["May"], ["id", "Text", "day"], [1, "a", datetime(2024, 5, 1), "=A3*2"], [], [2.5, "=b"]:
        sheet.append(row)
    sheet["B5"].data_type = "s"
    sheet["A3"].number_format = "000"
    made.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_a_workbook_keeps_its_sheets_formulas_and_formats(book, tmp_path):
    out = run(book, tmp_path / "b.xlsx", None, ["rewrite", "p"], lambda text: [text.upper(), Unquoted("0.25")])
    about, sheet = openpyxl.load_workbook(out).worksheets
    assert about["A1"].value == "about this file"
    assert [cell.value for cell in sheet[2]] == ["id", "Text", "day", None, "rewrite", "p"]
    assert [cell.value for cell in sheet[3]] == [1, "a", datetime(2024, 5, 1), "=A3*2", "A", 0.25]
    assert (sheet["D3"].data_type, sheet["A3"].number_format) == ("f", "000")
    assert (sheet["E5"].value, sheet["E5"].data_type) == ("=B", "s")


def test_a_workbook_is_printed_as_csv(book, capsys):
    run(book, None)
    assert capsys.readouterr().out == "id,Text,day,,rewrite\n1,a,2024-05-01,'=A3*2,A\n2.5,'=b,,,'=B\n"


def test_text_stays_text_in_a_new_workbook(tmp_path):
    texts = ["=1+1", "#N/A", "007", "bell\a\r\n_x0041_"]
    (tmp_path / "a.json").write_text(json.dumps([{"text": text, "id": 2**60, "n": 7} for text in texts]))
    out = run(tmp_path / "a.json", tmp_path / "b.xlsx")
    assert read_texts(out, None, "text", "") == texts
    for row in openpyxl.load_workbook(out).active.iter_rows(min_row=2):
        assert [cell.data_type for cell in row] == ["s", "s", "n", "s"]


def test_what_a_workbook_cannot_hold_is_refused(book, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"row 2: .* 32,767 characters"):
        shout(tmp_path, "a.txt", "a" * 40_000, "b.xlsx")
    with pytest.raises(InputError, match=r"not an \.xlsx workbook"):
        shout(tmp_path, "c.xlsx", "text\na\n")
    monkeypatch.setattr(workbook, "LARGEST", book.stat().st_size + 1)
    with pytest.raises(InputError, match="unzipped"):
        run(book, None)
