"""The bundled `large` rewriter, on its real backbone."""

import pytest
from commands import ENV, assert_refused, irony

from fairseq_irony import Rewriter
from fairseq_irony.errors import InputError

COMPLAINTS = ["The printer jammed again before the meeting.", "My train was cancelled and I missed the interview."]


@pytest.fixture(scope="module")
def large():
    try:
        return Rewriter.load("large")
    except InputError as error:
        if "could not download" in str(error):
            pytest.skip(str(error))
        raise


def test_it_says_what_it_cannot_download(tmp_path, monkeypatch):
    monkeypatch.setitem(ENV, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setitem(ENV, "HF_HUB_OFFLINE", "1")
    result = irony("rewrite", "--model", "large", lines=COMPLAINTS, check=False)
    assert_refused(result, "google/flan-t5-base", "--backbone")


@pytest.mark.downloads
@pytest.mark.xdist_group("large")
def test_it_keeps_the_complaint_and_offers_different_remarks(large):
    for line, result in zip(COMPLAINTS, large.explain(COMPLAINTS, "ironic", force=True, nbest=3), strict=True):
        remarks = [candidate.text.replace(line[:-1], "").strip(" .,") for candidate in result.candidates]
        assert all(line[4:-1] in candidate.text for candidate in result.candidates)
        assert len({remark.split()[0] for remark in remarks}) == 3


@pytest.mark.downloads
@pytest.mark.xdist_group("large")
def test_it_undoes_irony_and_keeps_the_guard_and_the_link(large):
    [literal] = large.rewrite(["I just love being stuck in traffic https://t.co/Ab1"], "literal")
    assert "love" not in literal and literal.endswith("stuck in traffic https://t.co/Ab1")
    [warning] = large.explain(["Never mix bleach with ammonia."], "ironic", force=True)
    assert warning.reason == "off limits"
