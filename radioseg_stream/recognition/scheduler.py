"""Shares one recogniser between streams, and decides what it hears together."""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

from radioseg_stream.recognition.protocol import Recogniser, Transcript
from radioseg_stream.units import SAMPLE_RATE, Samples, Utterance

FAILED = "recognition failed"

_BATCH = 8  # clips; a decoder step costs much the same for one as for this many
_BATCH_SAMPLES = 48 * SAMPLE_RATE  # with padding; the decoder holds about 4 MB for each second


class Request:
    """An utterance that waits for its words."""

    def __init__(self, utterance: Utterance) -> None:
        self.start, self.end, self.final = utterance.start, utterance.end, utterance.final
        self.samples: Samples | None = utterance.samples  # until a worker has taken them
        self.size = len(utterance.samples)
        self.lost: str | None = None  # why it will never be recognised
        self.transcripts: asyncio.Future[Sequence[Transcript]] = asyncio.Future()
        if not self.size:  # the piece before it turns out to have been the last
            self.settle()

    def settle(self, transcripts: Sequence[Transcript] = (), lost: str | None = None) -> None:
        if not self.transcripts.done():
            self.samples, self.lost = None, lost
            self.transcripts.set_result(transcripts)


def _batch_size(requests: Sequence[Request]) -> int:
    """How many of the first requests may be heard together."""
    longest = accumulate((request.size for request in requests[:_BATCH]), max)
    return max(1, sum(count * size <= _BATCH_SAMPLES for count, size in enumerate(longest, 1)))


class Scheduler:
    """It has one thread for each worker."""

    def __init__(self, recogniser: Recogniser, workers: int) -> None:
        self._recogniser, self._idle = recogniser, workers
        self._threads = ThreadPoolExecutor(workers, "recogniser")
        self._tasks: set[asyncio.Task[None]] = set()
        self._batches: deque[list[Request]] = deque()  # from recordings
        self._live: dict[object, deque[Request]] = {}  # by stream, in order of turn

    def submit_group(self, requests: list[Request]) -> None:
        """For recordings. The caller fixes the group, so results never depend on timing.

        Utterances of like length share a batch, since each is padded to the longest. The shortest
        go last, which lets the workers finish together.
        """
        requests = sorted(requests, key=lambda request: -request.size)
        while requests:
            count = _batch_size(requests)
            self._batches.append(requests[:count])
            requests = requests[count:]
        self._dispatch()

    def submit_live(self, stream: object, request: Request) -> None:
        self._live.setdefault(stream, deque()).append(request)
        self._dispatch()

    def close(self) -> None:
        self._live.clear()
        self._batches.clear()
        for task in self._tasks:
            task.cancel()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _dispatch(self) -> None:
        while self._idle and (self._live or self._batches):
            batch = self._live_batch() if self._live else self._batches.popleft()
            clips = {request: request.samples for request in batch if request.samples is not None}
            for request in clips:
                request.samples = None
            if clips:
                self._idle -= 1
                task = asyncio.create_task(self._recognise(clips), name="recognise")
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)

    def _live_batch(self) -> list[Request]:
        """Whatever waits, so batches grow with the load.

        Streams take turns, and those with a finished unit go first.
        """
        batch: list[Request] = []
        while waiting := self._live:
            finished = (name for name, queue in waiting.items() if any(r.final for r in queue))
            stream = next(finished, next(iter(waiting)))
            if _batch_size([*batch, waiting[stream][0]]) == len(batch):
                break
            queue = waiting.pop(stream)
            batch.append(queue.popleft())
            if queue:
                waiting[stream] = queue
        return batch

    async def _recognise(self, clips: dict[Request, Samples]) -> None:
        try:
            work = self._threads.submit(self._recogniser.transcribe, list(clips.values()))
            for request, transcripts in zip(clips, await asyncio.wrap_future(work), strict=True):
                request.settle(transcripts)
        except Exception as error:
            for request in clips:
                request.settle(lost=f"{FAILED}: {error}")
        self._idle += 1
        self._dispatch()
