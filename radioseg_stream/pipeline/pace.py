"""How a stream's speech reaches the recogniser, and how much of it may wait."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from radioseg_stream.recognition.scheduler import SAME_PASSAGE, Request, Scheduler
from radioseg_stream.units import SAMPLE_RATE, Samples, Utterance

GROUP = 32  # utterances of a recording that are sorted into batches together

_GROUP_WAIT = 1.0  # seconds for which a pipe may keep a group waiting
_BRIEF, _BEFORE = 1.8, 3  # seconds of a clip that is too short to hear alone, and of what helps


@dataclass(frozen=True)
class Live:
    """How to treat a source that runs at the pace of the broadcast."""

    start: float = 0.0
    dead_air: float = math.inf
    piece: float = 7.0  # seconds; shorter pieces are ready sooner, and longer ones heard better
    max_lag: float = 60.0  # seconds of speech that may wait for the recogniser
    can_wait: Callable[[], bool] = lambda: True  # if not, speech past max_lag is skipped
    tap: Callable[[float, Samples], None] = lambda time, samples: None
    rest: Callable[[], None] = lambda: None  # is told that no samples are coming for now


class Pace(Protocol):
    def submit(self, scheduler: Scheduler, request: Request) -> None: ...

    def flush(self) -> None:
        """Hold nothing back."""

    def has_room(self, waiting: list[Request], received: float) -> bool:
        """Whether more input may be read, with these still unrecognised."""


class OnAir:
    """Each piece goes at once. A word or two is heard after the end of the piece before it."""

    def __init__(self, live: Live) -> None:
        self._live = live
        self._last: Utterance | None = None

    def submit(self, scheduler: Scheduler, request: Request) -> None:
        is_near = self._last and request.start - self._last.end < SAME_PASSAGE
        if is_near and 0 < request.size < _BRIEF * SAMPLE_RATE:
            request.before = self._last
        if request.samples is not None:
            tail = request.samples[-_BEFORE * SAMPLE_RATE :]
            self._last = Utterance(request.start, request.end, tail)
        scheduler.submit_live(self, request)

    def flush(self) -> None:
        pass

    def has_room(self, waiting: list[Request], received: float) -> bool:
        for request in waiting:
            if request.samples is not None and received - request.end > self._live.max_lag:
                if self._live.can_wait():
                    return False
                request.settle(lost="recognition fell behind")
        return True


class FlatOut:
    """Utterances go in groups, which make cheaper batches."""

    def __init__(self, workers: int, is_piped: Callable[[], bool]) -> None:
        self._most_waiting, self._is_piped = GROUP * (2 + workers // 4), is_piped
        self._group: list[Request] = []
        self._scheduler: Scheduler | None = None
        self._timer: asyncio.TimerHandle | None = None

    def submit(self, scheduler: Scheduler, request: Request) -> None:
        self._scheduler = scheduler
        self._group.append(request)
        request.hurry = self.flush
        if len(self._group) == GROUP:
            self.flush()
        elif self._is_piped() and self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_GROUP_WAIT, self.flush)

    def flush(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        group, self._group, self._timer = self._group, [], None
        for request in group:
            request.hurry = None
        if group and self._scheduler is not None:
            self._scheduler.submit_group(group)

    def has_room(self, waiting: list[Request], received: float) -> bool:
        return len(waiting) < self._most_waiting
