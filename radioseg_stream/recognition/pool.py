"""Shares one recogniser between streams, with one thread for each worker."""

import asyncio
from collections import deque
from collections.abc import Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Protocol

from radioseg_stream.units import SAMPLE_RATE, Samples

_BATCH, _WORTH_A_BATCH = 8, 2  # utterances
_BATCH_SAMPLES = 48 * SAMPLE_RATE  # with padding; the decoder holds about 4 MB for each second


class Recogniser(Protocol):
    """Implement this to use a recogniser of your own. Both methods are called from many threads."""

    def encode(self, samples: Samples) -> Any:
        """The work that is best done on one utterance (16 kHz, mono) at a time."""

    def decode(self, batch: Sequence[Any]) -> list[str]:
        """The text of each encoded utterance; empty where it is not speech."""


@dataclass(eq=False)
class Job:
    samples: Samples | None  # until a worker has taken them
    final: bool = True  # whether it ends a unit, so that an event is waiting for it
    text: asyncio.Future[str] = field(default_factory=asyncio.Future)

    def __post_init__(self) -> None:
        self.size = 0 if self.samples is None else len(self.samples)


def _batch_size(jobs: Sequence[Job]) -> int:
    """How many of the first jobs may be decoded together."""
    longest = accumulate((job.size for job in jobs[:_BATCH]), max)
    return max(1, sum(count * size <= _BATCH_SAMPLES for count, size in enumerate(longest, 1)))


class RecognitionPool:
    def __init__(self, recogniser: Recogniser, workers: int) -> None:
        self._recogniser, self._workers = recogniser, workers
        self._threads = ThreadPoolExecutor(workers, "recogniser")
        self._tasks: set[asyncio.Task[None]] = set()
        # Live work:
        self._waiting: dict[object, deque[Job]] = {}  # by stream, in order of turn
        self._encoded: list[tuple[Job, Any]] = []
        self._encoding = self._decoding = 0

    def submit_group(self, jobs: list[Job]) -> None:
        """For recordings. The caller fixes the group, so results never depend on timing.

        Utterances of like length share a batch, since each is padded to the longest. The shortest
        go last, which lets the workers finish together.
        """
        jobs = sorted(jobs, key=lambda job: -job.size)
        while jobs:
            count = _batch_size(jobs)
            self._start(self._recognise(jobs[:count]))
            jobs = jobs[count:]

    def submit_live(self, stream: object, job: Job) -> None:
        self._waiting.setdefault(stream, deque()).append(job)
        self._dispatch()

    def close(self) -> None:
        self._waiting.clear()
        self._encoded.clear()
        for task in self._tasks:
            task.cancel()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _dispatch(self) -> None:
        """A decoder step costs much the same for one utterance as for several. So one worker in
        two decodes, the others join in only for several, and batches grow with the load.
        """
        while self._encoding + self._decoding < self._workers:
            urgent = any(job.final for job, _ in self._encoded)
            full = len(self._encoded) >= _BATCH
            its_turn = 2 * self._decoding < self._workers
            if not (full or (urgent and its_turn)) and (job := self._next_in_turn()):
                self._encoding += 1
                self._start(self._encode_live(job, self._take(job)))
            elif full or len(self._encoded) >= (1 if its_turn else _WORTH_A_BATCH):
                count = _batch_size([job for job, _ in self._encoded])
                batch, self._encoded = self._encoded[:count], self._encoded[count:]
                self._decoding += 1
                self._start(self._decode_live(batch))
            else:
                return

    def _next_in_turn(self) -> Job | None:
        """Streams take turns, those with a finished unit first."""
        while waiting := self._waiting:
            finished = (name for name, jobs in waiting.items() if any(job.final for job in jobs))
            stream = next(finished, next(iter(waiting)))
            queue = waiting.pop(stream)
            job = queue.popleft()
            if queue:
                waiting[stream] = queue
            if job.samples is not None:
                return job
        return None

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work, name="recognise")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _take(self, job: Job) -> asyncio.Future[Any]:
        samples, job.samples = job.samples, None
        assert samples is not None
        return asyncio.wrap_future(self._threads.submit(self._recogniser.encode, samples))

    async def _decode(self, jobs: Sequence[Job], encoded: Sequence[Any]) -> None:
        texts = await asyncio.wrap_future(self._threads.submit(self._recogniser.decode, encoded))
        for job, text in zip(jobs, texts, strict=True):
            if not job.text.done():
                job.text.set_result(text)

    async def _recognise(self, jobs: list[Job]) -> None:
        if jobs := [job for job in jobs if job.samples is not None]:
            with _failing(jobs):
                await self._decode(jobs, await asyncio.gather(*map(self._take, jobs)))

    async def _encode_live(self, job: Job, encoding: asyncio.Future[Any]) -> None:
        with _failing([job]):
            encoded = await encoding
            self._encoded.append((job, encoded))
        self._encoding -= 1
        self._dispatch()

    async def _decode_live(self, batch: list[tuple[Job, Any]]) -> None:
        jobs, encoded = zip(*batch, strict=True)
        with _failing(jobs):
            await self._decode(jobs, encoded)
        self._decoding -= 1
        self._dispatch()


@contextmanager
def _failing(jobs: Sequence[Job]) -> Iterator[None]:
    """An error goes to whoever waits for these jobs."""
    try:
        yield
    except Exception as error:
        for job in jobs:
            if not job.text.done():
                job.text.set_exception(error)
