"""Shares one recogniser between streams, and decides what it hears together."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate

from radioseg_stream.recognition.protocol import InContext, Recogniser, Transcript, checked, name_of
from radioseg_stream.units import SAMPLE_RATE, Origin, Samples, Utterance

FAILED = "recognition failed"

_BATCH = 16  # clips; a decoder step costs little more for this many than for one
_BATCH_SAMPLES = 96 * SAMPLE_RATE  # with padding; the decoder holds 2 to 4 MB for each second
_LIVE_BATCH_SAMPLES = 24 * SAMPLE_RATE  # fewer, because the first waits for the last
SAME_PASSAGE = 1.5  # seconds; after a longer pause, what came before is little help
_KEEPING_UP = 0.25  # of the wait at which it stepped down


class Request:
    """An utterance that waits for its words."""

    def __init__(self, utterance: Utterance) -> None:
        self.start, self.end, self.final = utterance.start, utterance.end, utterance.final
        self.samples: Samples | None = utterance.samples  # until a worker has taken them
        self.size, self.lead, self.voice = len(utterance.samples), utterance.lead, utterance.voice
        self.made = time.monotonic()
        self.recogniser: str | None = None  # that took it
        self.lost: str | None = None  # why it will never be recognised
        self.is_heard = False  # whether its transcripts are a recogniser's
        self.origins: dict[int, Origin] = defaultdict(Origin)  # by the number of a transcript
        self.hurry: Callable[[], None] | None = None  # while it is kept back for a group
        self.before: Utterance | None = None  # speech that it is best heard after
        self.transcripts: asyncio.Future[Sequence[Transcript]] = asyncio.Future()
        if not self.size:  # the piece before it turns out to have been the last
            self.settle()

    def settle(self, transcripts: Sequence[Transcript] = (), lost: str | None = None) -> None:
        if not self.transcripts.done():
            self.samples, self.before, self.lost, self.hurry = None, None, lost, None
            self.transcripts.set_result(transcripts)


Run = list[Request]  # neighbours, which are heard as one


def _size(run: Run) -> int:
    return sum(request.size for request in run)


def _batch_size(runs: Sequence[Run], room: int = _BATCH_SAMPLES) -> int:
    """How many of the first runs may be heard together."""
    longest = accumulate(map(_size, runs[:_BATCH]), max)
    return max(1, sum(count * size <= room for count, size in enumerate(longest, 1)))


class Scheduler:
    """It has one thread for each worker."""

    def __init__(self, recogniser: Recogniser, workers: int) -> None:
        self._recogniser, self._idle = recogniser, workers
        self._threads = ThreadPoolExecutor(workers, "recogniser")
        self._tasks: set[asyncio.Task[None]] = set()
        self._batches: deque[list[Run]] = deque()  # from recordings
        self._live: dict[object, deque[Request]] = {}  # by stream, in order of turn
        self._lighter: tuple[Recogniser, float] | None = None
        self._crowded = False

    @property
    def in_use(self) -> Recogniser:
        return self._lighter[0] if self._lighter and self._crowded else self._recogniser

    @property
    def _context(self) -> float:
        return self.in_use.context if isinstance(self.in_use, InContext) else 0

    def would_do_better(self, request: Request) -> bool:
        """Than was done for this one, which is settled."""
        usable = (name_of(self._recogniser), name_of(self.in_use))
        return not request.is_heard or request.recogniser not in usable

    def step_down_to(self, lighter: Recogniser, wait: float) -> None:
        """From when live speech has waited that many seconds, until it has caught up."""
        self._lighter = lighter, wait

    def submit_group(self, requests: list[Request]) -> None:
        """For recordings. The caller fixes the group, so results never depend on timing.

        Runs of like length share a batch, since each is padded to the longest. The shortest
        go last, which lets the workers finish together.
        """
        runs: list[Run] = []
        for request in requests:
            near = runs and request.start - runs[-1][-1].end < SAME_PASSAGE
            if near and _size([*runs[-1], request]) <= self._context * SAMPLE_RATE:
                runs[-1].append(request)
            else:
                runs.append([request])
        runs.sort(key=_size, reverse=True)
        while runs:
            count = _batch_size(runs)
            self._batches.append(runs[:count])
            runs = runs[count:]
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
            runs = [[(r, r.samples) for r in run if r.samples is not None] for run in batch]
            requests = [request for run in runs for request, _ in run]
            for request in requests:
                request.samples, request.recogniser = None, name_of(self.in_use)
            if requests:
                self._idle -= 1
                clips = [[samples for _, samples in run] for run in runs if run]
                work = self._threads.submit(_transcribe, self.in_use, clips)
                task = asyncio.create_task(self._settle(requests, work), name="recognise")
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)

    def _live_batch(self) -> list[Run]:
        """Whatever waits, so batches grow with the load.

        Streams take turns, and those with a finished unit go first.
        """
        if self._lighter is not None:
            waited = time.monotonic() - min(queue[0].made for queue in self._live.values())
            self._crowded = waited > self._lighter[1] * (_KEEPING_UP if self._crowded else 1)
        batch: list[Run] = []
        while waiting := self._live:
            finished = (name for name, queue in waiting.items() if any(r.final for r in queue))
            stream = next(finished, next(iter(waiting)))
            first = waiting[stream][0]
            run = [Request(first.before), first] if first.before and self._context else [first]
            if _batch_size([*batch, run], _LIVE_BATCH_SAMPLES) == len(batch):
                break
            queue = waiting.pop(stream)
            queue.popleft()
            batch.append(run)
            if queue:
                waiting[stream] = queue
        return batch

    async def _settle(
        self, requests: list[Request], work: Future[Sequence[Sequence[Transcript]]]
    ) -> None:
        try:
            for request, transcripts in zip(requests, await asyncio.wrap_future(work), strict=True):
                request.is_heard = not request.transcripts.done()
                request.settle(transcripts)
        except Exception as error:
            for request in requests:
                request.settle(lost=f"{FAILED}: {error}")
        self._idle += 1
        self._dispatch()


def _transcribe(
    recogniser: Recogniser, runs: list[list[Samples]]
) -> Sequence[Sequence[Transcript]]:
    if isinstance(recogniser, InContext):
        return recogniser.transcribe_runs(runs)
    clips = [clip for run in runs for clip in run]
    try:
        return checked(recogniser.transcribe(clips), clips)
    except SystemExit:
        raise RuntimeError("the recogniser tried to exit") from None
