"""The bundled `large` rewriter, on its real backbone."""

import json

import pytest
from commands import ENV, assert_refused, irony

COMPLAINTS = {
    "The printer jammed again before the meeting.": "before the meeting",
    "My train was cancelled and I missed the interview.": "train was cancelled",
}


def large(*options, lines):
    result = irony("rewrite", "--model", "large", "--json", *options, lines=lines, check=False)
    if "could not download" in result.stderr:
        pytest.skip(result.stderr)
    assert result.returncode == 0, result.stderr
    return list(map(json.loads, result.stdout.splitlines()))


def test_it_says_what_it_cannot_download(tmp_path, monkeypatch):
    monkeypatch.setitem(ENV, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setitem(ENV, "HF_HUB_OFFLINE", "1")
    result = irony("rewrite", "--model", "large", lines=list(COMPLAINTS), check=False)
    assert_refused(result, "google/flan-t5-base", "--backbone")


@pytest.mark.downloads
def test_it_keeps_the_facts_offers_different_remarks_and_keeps_the_guard():
    *complaints, warning = large("--force", "--nbest", "3", lines=[*COMPLAINTS, "Never mix bleach with ammonia."])
    assert warning["reason"] == "off limits"
    for result in complaints:
        rewrites = [candidate["text"] for candidate in result["candidates"]]
        assert all(COMPLAINTS[result["source"]] in rewrite for rewrite in rewrites)
        openings = {next(word for word in rewrite.split() if word not in result["source"]) for rewrite in rewrites}
        assert len(openings) == 3


@pytest.mark.downloads
def test_it_undoes_irony_and_keeps_the_link():
    [result] = large("--to", "literal", lines=["I just love being stuck in traffic https://t.co/Ab1"])
    assert "love" not in result["rewrite"] and result["rewrite"].endswith("stuck in traffic https://t.co/Ab1")
