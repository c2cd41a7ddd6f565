"""Batching and failures, with jobs that stand in for models."""

import asyncio

from fairseq_irony.answers.job import Answer, Job
from fairseq_irony.serving import limits
from fairseq_irony.serving.batcher import BATCH_SIZE, PIECE_SIZE, Batcher
from fairseq_irony.serving.gate import Gate


def job(change, batches):
    def answer(texts):
        batches.append(texts)
        return [Answer([change(text)], {}) for text in texts]

    return Job(answer, ["rewrite"])


def answer_all(*requests):
    """Every request is waiting before the batcher starts."""

    async def ask(batcher, job, texts):
        return [answer.cells[0] async for piece in batcher.answer(job, texts) for answer in piece]

    async def main():
        batcher = Batcher()
        asked = asyncio.gather(*(ask(batcher, *request) for request in requests), return_exceptions=True)
        await asyncio.sleep(0)
        with batcher:
            return await asked

    return asyncio.run(main())


def test_requests_share_a_batch_only_if_their_job_is_the_same():
    batches = []
    upper, title = job(str.upper, batches), job(str.title, batches)
    assert answer_all((upper, ["aa", "bb"]), (title, ["cc"]), (upper, ["dd"])) == [["AA", "BB"], ["Cc"], ["DD"]]
    assert batches == [["aa", "bb", "dd"], ["cc"]]


def test_a_long_request_takes_turns_with_a_short_one():
    batches, long = [], [letter * PIECE_SIZE for letter in "abc"]
    assert answer_all((job(str, batches), long), (job(str, batches), ["short"])) == [long, ["short"]]
    assert batches.index(["short"]) == 1


def test_a_batch_has_a_largest_size():
    batches = []
    answer_all(*[(job(str, batches), ["a" * PIECE_SIZE])] * 10)
    assert PIECE_SIZE < max(len("".join(batch)) for batch in batches) <= BATCH_SIZE


def test_a_text_that_fails_costs_only_its_own_request():
    numbers = job(int, [])
    first, failed, last = answer_all((numbers, ["1"]), (numbers, ["x"]), (numbers, ["3"]))
    assert (first, type(failed), last) == ([1], ValueError, [3])


def statuses(app, count):
    """Of requests whose bodies never come, one after another through a gate with room for one."""
    gate, sent = Gate(app, queue=1, hosts=[]), []
    scope = {"type": "http", "method": "POST", "path": "/detect", "headers": [(b"host", b"localhost")]}

    async def send(message):
        sent.append(message)

    for _ in range(count):
        asyncio.run(asyncio.wait_for(gate(scope, asyncio.Future, send), 30))
    return [message["status"] for message in sent if "status" in message]


def test_a_stalled_upload_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_SECONDS", 0.01)
    assert statuses(lambda scope, receive, send: receive(), 2) == [408, 408]


def test_a_request_that_is_cut_off_by_a_stop_gets_503():
    def cancelled(scope, receive, send):
        asyncio.current_task().cancel()
        return receive()

    assert statuses(cancelled, 1) == [503]


def test_a_bug_is_logged_without_the_users_text(caplog):
    text = "my secret"
    assert statuses(lambda *_: {}[text], 1) == [500]
    assert "KeyError" in caplog.text
    assert text not in caplog.text
