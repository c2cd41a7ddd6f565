"""Each kind of dump that `prepare` reads."""

import gzip
import json

import pytest
from toys import write_lines

from fairseq_irony import InputError
from fairseq_irony.io.dumps import Dump


def read(path, column=None, label_column=None):
    bad = []
    return [tweet[:2] for tweet in Dump(path, column, label_column, lambda error: bad.append(str(error)))], bad


A, B = 'Well, "great" day', "A plain day, nothing more"


@pytest.mark.parametrize(
    ("name", "content", "labels"),
    [
        ("a.txt", f"{A}\n\n{B}\n", [None, None]),
        ("a.ironic", f"{A}\n{B}\n", [True, True]),
        ("a.csv", f'My tweets\nid;Tweet;sarcastic\n1;"{A.replace(chr(34), chr(34) * 2)}";1\n2;{B};0\n', [True, False]),
        ("a.csv", f'4,"{A.replace(chr(34), chr(34) * 2)}"\n0,"{B}"\n', [None, None]),
        ("a.txt", f"TrainSen\t1\t{A}\nTrainSen\t0\t{B}\n", [None, None]),
        ("a.tsv", f"text\tlabel\n{A}\t1\n{B}\t0\n", [None, None]),  # it could be sentiment
        ("a.tsv", f"text\tlabel\n{A}\tIronic\n{B}\tnot ironic\n", [True, False]),
        ("a.jsonl", "".join(json.dumps({"id": 1, "full_text": text}) + "\n" for text in (A, B)), [None, None]),
    ],
)
@pytest.mark.parametrize("zipped", [False, True])
def test_any_shape_of_dump_gives_the_same_tweets(tmp_path, name, content, labels, zipped):
    path = tmp_path / (name + ".gz" * zipped)
    path.write_bytes(gzip.compress(content.encode()) if zipped else content.encode("utf-16"))
    assert read(path) == (list(zip([A, B], labels, strict=True)), [])


def test_an_unquoted_tsv_may_hold_quotes(tmp_path):
    texts = ['"Great" she said', '"so it starts', 'and here it ends"', "plain"]
    write_lines(tmp_path / "a.tsv", [f"1\t{text}" for text in texts])
    assert read(tmp_path / "a.tsv", "2", "1") == ([(text, True) for text in texts], [])


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("a.txt", [b"first", b"a\0b", b"x" * 600_000, b"last"]),
        ("a.jsonl", [b'{"text": "first"}', b'{"text": ', b'{"text": 5}', b'{"text": "last"}']),
        ("a.csv", [b"text,ironic", b'"open,1', b"first,maybe", b"first,0", b"last,1"]),
    ],
)
def test_a_bad_row_is_reported_and_costs_no_other(tmp_path, name, rows):
    (tmp_path / name).write_bytes(b"\n".join(rows))
    tweets, bad = read(tmp_path / name)
    assert [text for text, _ in tweets] == ["first", "last"]
    assert [message.split(": ")[0] for message in bad] == [f"{tmp_path / name}, line {n}" for n in (2, 3)]


def test_cut_gzip_data_is_refused(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a line\n" * 100)[:-20])
    with pytest.raises(InputError, match="incomplete gzip"):
        read(tmp_path / "a.txt.gz")


def listing(*children):
    return {"kind": "Listing", "data": {"after": None, "children": list(children)}}


PLATFORMS = {
    "stream.jsonl": [
        {"limit": {"track": 3}},
        {"text": "cut…", "truncated": True, "extended_tweet": {"full_text": A}, "quoted_status": {"text": "not this"}},
        {"delete": {"status": {"id": 4}}},
        {"text": B, "truncated": False},
    ],
    "search.json": [{"statuses": [{"full_text": A}, {"full_text": B}], "search_metadata": {}}],
    "pages.jsonl": [
        {"data": [{"text": "cut…", "note_tweet": {"text": A}}], "includes": {"tweets": [{"text": "x" * 400_000}]}},
        {"meta": {"result_count": 0}},
        {"data": {"text": B}, "matching_rules": []},
    ],
    "statuses.json": [[{"content": f"<p><span>{A}</span></p>", "text": None}], [{"content": f"<p>{B}<br /></p>"}]],
    "outbox.json": [
        {
            "orderedItems": [
                {"type": "Create", "object": {"content": f"<p>{A}</p>"}},
                {"type": "Announce", "object": "https://example.org/1"},
                {"type": "Create", "object": {"content": "<p>A plain day,</p>nothing more"}},
            ]
        }
    ],
    "reddit.ndjson": [{"body": A, "score": 1}, {"title": B, "selftext": ""}],
    "thread.json": [
        listing({"kind": "t1", "data": {"body": A, "replies": listing({"kind": "t1", "data": {"body": B}})}}),
        listing({"kind": "more", "data": {"children": ["c1"]}}),
    ],
}


@pytest.mark.parametrize("name", PLATFORMS)
@pytest.mark.parametrize("indent", [None, 2])
def test_each_platforms_posts_are_found_whole(tmp_path, capsys, name, indent):
    write_lines(tmp_path / name, [json.dumps(value, indent=indent) for value in PLATFORMS[name]])
    assert read(tmp_path / name) == ([(A, None), (B, None)], [])
    assert "warning" not in capsys.readouterr().err


def test_an_x_archive(tmp_path):
    posts = [{"tweet": {"full_text": A}}, {"noteTweet": {"core": {"text": B}}}]
    (tmp_path / "tweets.js").write_text(f"window.YTD.tweets.part0 = {json.dumps(posts, indent=2)}")
    assert read(tmp_path / "tweets.js") == ([(A, None), (B, None)], [])


def test_only_html_loses_its_tags(tmp_path):
    texts = ["<p>a &lt;3 <a href='x'>#<span>tag</span></a></p>", "if a <b and c> d"]
    write_lines(tmp_path / "a.jsonl", [json.dumps({"content": text}) for text in texts])
    assert read(tmp_path / "a.jsonl")[0] == [("a &lt;3 #tag", None), (texts[1], None)]


def test_a_file_with_no_text_field_is_refused_and_not_skipped(tmp_path):
    write_lines(tmp_path / "a.jsonl", [json.dumps({"reply": {"words": A}})])
    with pytest.raises(InputError, match=r"line 1: .*'reply'.*--column"):
        read(tmp_path / "a.jsonl")
    assert read(tmp_path / "a.jsonl", "reply.words") == ([(A, None)], [])


def test_lines_of_prose_in_a_csv_file_are_not_cut_at_their_commas(tmp_path):
    lines = ["Well, that was a long day", "It rained all day long, so we left", "Oh great, more of it"]
    write_lines(tmp_path / "a.csv", lines)
    assert read(tmp_path / "a.csv") == ([(line, None) for line in lines], [])


C, D = "What a great day this is", "A plain day and nothing more"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"post;Is Sarcastic\n{C};1\n{D};0\n"),
        ("a.csv", f"class,id,utterance\nsarc,1,{C}\nnotsarc,2,{D}\n"),
        ("a.csv", f"{C}, sarcasm\n{D}, regular\n"),
        ("a.txt", f"text,label\n{C},ironic\n{D},literal\n"),
        ("a.jsonl", f'{{"tweet": {{"text": "{C}"}}, "ironic": true}}\n{{"tweet": {{"text": "{D}"}}, "ironic": 0}}\n'),
    ],
)
def test_labels_that_speak_of_irony_are_used(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read(tmp_path / name) == ([(C, True), (D, False)], [])


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.csv", f"text,joke\n{C},1\n{D},0\n", "joke"),
        ("a.tsv", f"yes\t{C}\nno\t{D}\n", "1"),
        ("a.json", json.dumps([{"text": C, "meta": {"label": 1}}, {"text": D, "meta": {"label": 0}}]), "meta.label"),
    ],
)
def test_other_labels_get_a_warning_that_says_how_to_use_them(tmp_path, capsys, name, content, column):
    (tmp_path / name).write_text(content)
    assert read(tmp_path / name) == ([(C, None), (D, None)], [])
    assert f"--label-column {column!r}" in capsys.readouterr().err
    assert read(tmp_path / name, None, column) == ([(C, True), (D, False)], [])


def test_labels_that_start_late_in_json_are_used(tmp_path):
    write_lines(tmp_path / "a.jsonl", map(json.dumps, [{"text": D}] * 200 + [{"text": C, "sarcastic": 1}]))
    assert read(tmp_path / "a.jsonl")[0][-2:] == [(D, None), (C, True)]
