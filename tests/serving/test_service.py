"""The routes of a running server, beside the commands and the Python API."""

import io
import json
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import openpyxl
import pytest
import requests
from served import QUEUE, TOY_DETECTOR, command, records
from typer.testing import CliRunner

from fairseq_irony import Detector, InputError
from fairseq_irony.cli.main import app
from fairseq_irony.serving import limits
from fairseq_irony.serving.models import Models
from fairseq_irony.serving.schemas import RewriteOptions

pytestmark = pytest.mark.xdist_group("serving")
LINES = [
    "I hate it when my plans get ruined.",
    "",
    "🙃 It came today. I just love it when the switch breaks.",
    "Never mix these two cleaners.",
    "Ich warte nicht gerne auf verspätete Züge.",
]
JSON = {"Content-Type": "application/json"}


def results(url, route, texts, **options):
    response = requests.post(f"{url}/{route}", json={"texts": texts, **options})
    assert response.status_code == 200, response.text
    return response.json()["results"]


def assert_refused(response, status, cause):
    assert (response.status_code, list(response.json())) == (status, ["error"])
    assert cause in response.json()["error"]


def start_upload(url, route, length):
    """A request whose body has not come yet."""
    connection = HTTPConnection(url.removeprefix("http://"), timeout=30)
    connection.request("POST", route, headers=JSON | {"Content-Length": str(length)})
    return closing(connection)


@pytest.mark.parametrize(
    ("route", "options", "flags"),
    [
        ("rewrite", {"nbest": 3, "force": True}, ["--nbest", 3, "--force"]),
        (
            "rewrite",
            {"to": "literal", "threshold": 0.01, "detector": "toy"},
            ["--to", "literal", "--threshold", 0.01, "--detector", TOY_DETECTOR],
        ),
        ("detect", {}, ["--model", TOY_DETECTOR]),
        ("detect", {"sentences": True, "threshold": 0}, ["--model", TOY_DETECTOR, "--sentences", "--threshold", 0]),
    ],
)
def test_results_are_what_json_prints(url, route, options, flags):
    assert results(url, route, LINES, **options) == records(route, *flags, lines=LINES)


def test_a_request_chooses_among_the_loaded_models(url):
    health = requests.get(f"{url}/health").json()
    assert health["rewriters"] == [{"name": "default", "styles": ["literal", "ironic"]}]
    assert [detector["name"] for detector in health["detectors"]] == ["toy", "default"]
    [found] = results(url, "detect", LINES[:1], model="default")
    assert [found["probability"]] == pytest.approx(Detector.load().probability(LINES[:1]), abs=1e-5)


def test_clients_at_once_each_get_their_own_texts(url, bundled):
    asked = [
        (
            [f"I hate waiting for bus {n}.", f"I just love waiting for train {n}."][: 1 + n % 2],
            bundled.styles[n % 3 > 0],
        )
        for n in range(24)
    ]
    with ThreadPoolExecutor(QUEUE // 2) as pool:
        answered = list(pool.map(lambda request: results(url, "rewrite", request[0], to=request[1]), asked))
    assert [[r["rewrite"] for r in found] for found in answered] == [bundled.rewrite(*request) for request in asked]


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("rewrite", b'{"texts": ["a"', 400, "bad JSON at character 14"),
        ("rewrite", b'{"texts": ["caf\xe9"]}', 400, "not UTF-8"),
        ("rewrite", b"[" * 100_000, 400, "nested too deeply"),
        ("rewrite", b"", 422, "a JSON object"),
        ("rewrite", ["a"], 422, "a JSON object"),
        ("rewrite", {"text": "a"}, 422, "unknown option 'text'"),
        ("rewrite", {"texts": "a"}, 422, "texts: Input should be a valid"),
        ("rewrite", {"texts": ["a", 1]}, 422, "texts[1]"),
        ("rewrite", {"texts": ["a", "\ud83d"]}, 422, "texts[1]: holds half"),
        ("rewrite", {"texts": ["a", "b" * 100_001]}, 422, "texts[1]: longer than the limit of 100,000"),
        ("rewrite", {"texts": [], "to": "formal"}, 422, "unknown style 'formal'"),
        ("rewrite", {"texts": [], "nbest": 101}, 422, "nbest"),
        ("rewrite", {"texts": [], "force": True, "threshold": 0.5}, 422, "give force or threshold, not both"),
        ("rewrite", {"texts": [], "detector": "large"}, 422, "unknown detector 'large'"),
        ("rewrite", {"texts": ["a" * 60_000], "nbest": 100}, 413, "5,000,000 characters"),
        ("rewrite?to=literal", {"texts": []}, 422, "in the JSON body"),
        ("detect", {"texts": [], "model": str(TOY_DETECTOR)}, 422, "this server has 'toy', 'default'"),
        ("detect", {"texts": [], "nbest": 2}, 422, "unknown option 'nbest'"),
        ("detect", b'{"texts": [], "threshold": NaN}', 422, "threshold"),
        ("detect", {"texts": [""] * 20_001}, 413, "20,000 texts"),
        ("table?task=detect", b"text\na\n", 422, "format"),
        ("table?task=detect&format=../a.csv", b"text\na\n", 422, "format"),
        ("table?task=detect&format=csv&out=a.csv", b"text\na\n", 422, "unknown option 'out'"),
        ("table?task=detect&format=csv&to=literal", b"text\na\n", 422, "to is not an option of detect"),
        ("table?task=detect&format=csv&encoding=base64", b"text\na\n", 422, "unknown encoding 'base64'"),
        ("table?task=detect&format=csv", b"text\ncaf\xe9\n", 422, "line 2: not UTF-8"),
        ("table?task=detect&format=csv", b"text\n" + b"a\n" * 20_001, 413, "20,000 texts or rows"),
        ("table?task=detect&format=xlsx", b"text\na\n", 422, "not an .xlsx workbook"),
        ("nowhere", b"", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_is_refused_with_its_cause(url, route, body, status, cause):
    data = body if isinstance(body, bytes) else json.dumps(body)
    assert_refused(requests.post(f"{url}/{route}", data, headers=JSON), status, cause)


def test_a_form_is_told_what_to_send(url):
    assert_refused(requests.post(f"{url}/detect", {"texts": "a"}), 415, "application/json")
    form = {"file": ("a.csv", "text\na\n")}
    assert_refused(requests.post(f"{url}/table?task=detect&format=csv", files=form), 422, "not a form")


@pytest.mark.parametrize(
    ("route", "limit"), [("/detect", limits.JSON_BYTES), ("/table?task=detect&format=csv", limits.TABLE_BYTES)]
)
def test_a_large_body_is_refused_unread(url, route, limit):
    with start_upload(url, route, limit + 1) as connection:
        assert connection.getresponse().status == 413
    undeclared = iter([b" " * limit, b" "])
    assert_refused(requests.post(url + route, undeclared, headers=JSON), 413, f"{limit:,} bytes")


def test_a_full_queue_answers_503_until_there_is_room(url):
    def wait_for(status):
        for _ in range(200):
            if (response := requests.post(f"{url}/detect", json={"texts": []})).status_code == status:
                return response
            time.sleep(0.05)
        pytest.fail(f"the server never answered {status}")

    with ExitStack() as held:
        for _ in range(QUEUE):
            held.enter_context(start_upload(url, "/detect", 10))
        refused = wait_for(503)
        assert_refused(refused, 503, f"queue of {QUEUE}")
        assert refused.headers["Retry-After"] == "1"
        assert requests.get(f"{url}/health").ok
    wait_for(200)


def test_another_sites_page_cannot_use_the_server(url):
    def post(**headers):
        return requests.post(f"{url}/table?task=detect&format=csv", "text\na\n", headers=headers)

    for origin in "https://other.test", "null", "http://127.0.0.1:1":
        assert_refused(post(Origin=origin), 403, "another site")
    assert_refused(post(Host="other.test", Origin="http://other.test"), 403, "--allow-host")
    for host in "localhost:8000", "[::1]:8000", "irony.test":
        assert post(Host=host, Origin=f"http://{host}").ok
    assert "frame-ancestors 'none'" in requests.get(url).headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("csv", 'Reviews\nid;review\r\n007;"Café; great."\r\n8;\r\n'),
        ("json", '[{"review": "Café", "n": 1.50}]'),
        ("jsonl", '{"review": null}\n{"review": "Oh great. More rain."}\n'),
    ],
)
def test_a_table_comes_back_as_the_command_writes_it(url, tmp_path, suffix, content):
    path, out = tmp_path / f"in.{suffix}", tmp_path / f"out.{suffix}"
    path.write_bytes(content.encode("windows-1252"))
    flags = ["--column", "review", "--encoding", "windows-1252", "--sentences", "--model", TOY_DETECTOR]
    command("detect", path, *flags, "--out", out)
    options = {"task": "detect", "format": suffix, "column": "review", "encoding": "windows-1252", "sentences": "true"}
    assert requests.post(f"{url}/table", path.read_bytes(), params=options).content == out.read_bytes()


def test_a_rewritten_table_holds_no_new_formula(url, bundled):
    formula = "=SUM(A1:A2)"
    response = requests.post(f"{url}/table?task=rewrite&format=csv", f"text\n{formula}\n")
    assert response.text == f"text,rewrite\n{formula},'{formula}\n"

    book, content = openpyxl.Workbook(), io.BytesIO()
    for sheet in book.active, book.create_sheet("Später"):
        for cell in "text", formula, LINES[0]:
            sheet.append([cell])
    book.save(content)
    response = requests.post(f"{url}/table?task=rewrite&format=xlsx", content.getvalue())
    added = [(cell.value, cell.data_type) for cell in openpyxl.load_workbook(io.BytesIO(response.content)).active["B"]]
    assert added == [(text, "s") for text in ["rewrite", formula, *bundled.rewrite(LINES[:1])]]
    warning = "table.xlsx: only the sheet 'Sheet' is read, and not 'Später'"
    assert json.loads(response.headers["X-Warnings"]) == [warning]


def test_an_error_names_no_folder_of_the_server(url):
    error = requests.post(f"{url}/table?task=detect&format=csv", "id,review\n1,a\n").json()["error"]
    assert error.startswith("table.csv, line 1: no column 'text' among ['id', 'review']")


def test_openapi_describes_every_route(url):
    described = requests.get(f"{url}/openapi.json").json()
    assert set(described["paths"]) == {"/health", "/rewrite", "/detect", "/table"}
    assert {"texts", "to", "nbest"} <= set(described["components"]["schemas"]["RewriteRequest"]["properties"])


def test_only_the_named_models_are_loaded():
    models = Models.load([], [str(TOY_DETECTOR)], "cpu")
    assert (list(models.rewriters), list(models.detectors)) == ([], ["text_cnn"])
    with pytest.raises(InputError, match="started with no rewriter"):
        models.job(RewriteOptions())
    with pytest.raises(InputError, match="two models are named 'model'"):
        Models.load(["a/model.pt", "b/model.pt"], [], "cpu")


def test_a_backbone_goes_to_the_model_that_it_names():
    stored = TOY_DETECTOR.parents[1] / "format4"
    rewriters = [f"toy={stored / 'dual_seq2seq.pt'}"]
    models = Models.load(rewriters, [str(TOY_DETECTOR)], "cpu", [f"toy={stored / 't5'}"])
    assert models.rewriters["toy"].model.backbone == str(stored / "t5")
    for wrong in "toy", "toy=", "other=t5":
        with pytest.raises(InputError, match="--backbone takes NAME=DIR"):
            Models.load(rewriters, [], "cpu", [wrong])


def test_the_command_says_why_it_cannot_start(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = ["serve", "--port", str(taken.getsockname()[1])]
        assert "cannot listen on 127.0.0.1" in str(CliRunner().invoke(app, arguments).exception)
        assert "--host is empty" in str(CliRunner().invoke(app, [*arguments, "--host", ""]).exception)
        monkeypatch.setitem(sys.modules, "uvicorn", None)
        assert "fairseq-irony[serve]" in str(CliRunner().invoke(app, arguments).exception)
