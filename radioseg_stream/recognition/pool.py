"""Shares one recogniser between streams, with one thread for each worker."""

import asyncio
import math
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Protocol

from radioseg_stream.units import SAMPLE_RATE, Samples

_BATCH = 8  # utterances of a recording
_LIVE_BATCH = 12 * SAMPLE_RATE  # samples; a larger batch is cheaper, but all of it waits


class Recogniser(Protocol):
    """Implement this to use a recogniser of your own. Both methods are called from many threads."""

    def encode(self, samples: Samples) -> Any:
        """The work that is best done on one utterance (16 kHz, mono) at a time."""

    def decode(self, batch: Sequence[Any]) -> list[str]:
        """The text of each encoded utterance; empty where it is not speech."""


@dataclass(eq=False)
class Job:
    samples: Samples | None  # until a worker has taken them
    text: asyncio.Future[str] = field(default_factory=asyncio.Future)


class RecognitionPool:
    def __init__(self, recogniser: Recogniser, workers: int) -> None:
        self.workers = workers
        self._recogniser = recogniser
        self._threads = ThreadPoolExecutor(workers, "recogniser")
        self._waiting: dict[object, deque[Job]] = {}  # by stream, in order of turn
        self._busy = 0
        self._tasks: set[asyncio.Task[None]] = set()

    def submit_group(self, jobs: list[Job]) -> None:
        """For recordings. The caller fixes the group, so results never depend on timing.

        Utterances of like length share a batch, since each is padded to the longest. The shortest
        go last, which lets the workers finish together.
        """
        jobs = sorted(jobs, key=lambda job: 0 if job.samples is None else -len(job.samples))
        batches = math.ceil(len(jobs) / _BATCH)
        for index in range(batches):
            self._start(jobs[index * len(jobs) // batches : (index + 1) * len(jobs) // batches])

    def submit_live(self, stream: object, job: Job) -> None:
        """Streams take turns, and share a batch only when they would otherwise wait."""
        self._waiting.setdefault(stream, deque()).append(job)
        self._dispatch()

    def close(self) -> None:
        self._waiting.clear()
        for task in self._tasks:
            task.cancel()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _dispatch(self) -> None:
        while self._waiting and self._busy < self.workers:
            batch, size = list[Job](), 0
            while self._waiting:
                stream, queue = next(iter(self._waiting.items()))
                if (samples := queue[0].samples) is not None:
                    size += len(samples)
                    if batch and size > _LIVE_BATCH:
                        break
                    batch.append(queue[0])
                queue.popleft()
                del self._waiting[stream]
                if queue:
                    self._waiting[stream] = queue
            self._start(batch, live=True)

    def _start(self, jobs: list[Job], live: bool = False) -> None:
        taken = {job: job.samples for job in jobs if job.samples is not None}
        if taken:
            for job in taken:
                job.samples = None
            self._busy += 1
            task = asyncio.create_task(self._recognise(taken, live), name="recognise")
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _recognise(self, jobs: dict[Job, Samples], live: bool) -> None:
        run, recogniser = asyncio.get_running_loop().run_in_executor, self._recogniser
        try:
            if live:  # one worker does it all, and the others stay free for other stations
                encoded = await run(self._threads, list, map(recogniser.encode, jobs.values()))
            else:
                calls = (run(self._threads, recogniser.encode, each) for each in jobs.values())
                encoded = await asyncio.gather(*calls)
            texts = await run(self._threads, recogniser.decode, encoded)
            for job, text in zip(jobs, texts, strict=True):
                if not job.text.done():
                    job.text.set_result(text)
        except Exception as error:
            for job in jobs:
                if not job.text.done():
                    job.text.set_exception(error)
        finally:
            self._busy -= 1
            self._dispatch()
