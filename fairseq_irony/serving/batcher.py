"""One thread runs the models, on the texts of many requests at a time."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import NamedTuple

from fairseq_irony.answers.job import Answer, Job

# In characters. The larger a batch, the faster each of its texts, and the longer the next request waits.
PIECE_SIZE, BATCH_SIZE = 6_000, 20_000
_SIZE_OF_BLANK = 10  # added to each text, since even an empty one takes time

# In seconds. Clients that were just answered come back one by one, and the first must not get a batch to itself.
_LULL, _LONGEST_GATHERING = 0.005, 0.1


class _Piece(NamedTuple):
    """As much of one request as goes into a batch."""

    job: Job
    texts: list[str]
    size: int
    answers: Future[list[Answer]]


Batches = Iterable[list[_Piece]]


class Batcher:
    """It works inside a `with` block. The batches pass through `tending`, which may tidy up between them."""

    def __init__(self, tending: Callable[[Batches], Batches] = iter) -> None:
        self._waiting: list[_Piece] = []
        self._changed = threading.Condition()
        self._is_closed = False
        self._thread = threading.Thread(target=self._work, args=[tending(self._batches())], name="models")

    def __enter__(self) -> "Batcher":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join()

    async def answer(self, job: Job, texts: Sequence[str]) -> AsyncIterator[list[Answer]]:
        """In order, a piece at a time. Each piece joins the back of the queue, so a long request holds no one up."""
        for piece in _pieces(job, texts):
            with self._changed:
                self._waiting.append(piece)
                self._changed.notify()
            yield await asyncio.wrap_future(piece.answers)

    def _work(self, batches: Batches) -> None:
        for batch in batches:
            if wanted := [piece for piece in batch if piece.answers.set_running_or_notify_cancel()]:
                _run(wanted)

    def _batches(self) -> Iterator[list[_Piece]]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_closed)
                self._gather()
                if self._is_closed:
                    return
                batch = self._take()
            yield batch

    def _gather(self) -> None:
        """Wait for a lull in the arrivals."""
        deadline = time.monotonic() + _LONGEST_GATHERING
        while self._changed.wait(_LULL) and time.monotonic() < deadline:
            pass

    def _take(self) -> list[_Piece]:
        """The oldest piece, and as many others of its job as fit."""
        first, *others = self._waiting
        batch, size, self._waiting = [first], first.size, []
        for piece in others:
            if piece.job is first.job and size + piece.size <= BATCH_SIZE:
                batch.append(piece)
                size += piece.size
            else:
                self._waiting.append(piece)
        return batch


def _pieces(job: Job, texts: Sequence[str]) -> Iterator[_Piece]:
    taken, size = [], 0
    for text in texts:
        taken.append(text)
        size += (len(text) + _SIZE_OF_BLANK) * len(job.columns)  # more candidates take longer
        if size >= PIECE_SIZE:
            yield _Piece(job, taken, size, Future())
            taken, size = [], 0
    if taken:
        yield _Piece(job, taken, size, Future())


def _run(batch: list[_Piece]) -> None:
    try:
        answers = iter(list(batch[0].job.answer([text for piece in batch for text in piece.texts])))
    except Exception as error:
        if len(batch) == 1:
            batch[0].answers.set_exception(error)
        else:  # one client's text must not fail the others
            for piece in batch:
                _run([piece])
    else:
        for piece in batch:
            piece.answers.set_result(list(islice(answers, len(piece.texts))))
