"""One input's way through the pipeline. Every command and the Python API run this."""

import asyncio
import math
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from radioseg_stream.events import Event
from radioseg_stream.pipeline.backlog import MAX_ITEMS, Backlog, Speech
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.recognition.pool import Job, RecognitionPool
from radioseg_stream.stories.segmenter import Heard
from radioseg_stream.units import Loss, Outage, Samples, Skip, Tick, Unit, Utterance

if TYPE_CHECKING:
    from radioseg_stream.audio.splitter import Cut, PauseSplitter

Input = Samples | Skip | Outage | Heard
Source = AsyncGenerator[Sequence[Input], None]

GROUP = 32  # utterances of a recording that are sorted into batches together
_GROUP_WAIT = 1.0  # seconds for which a pipe may keep a group waiting


@dataclass(frozen=True)
class Live:
    """How to treat a source that runs at the pace of the broadcast."""

    start: float = 0.0
    dead_air: float = math.inf
    piece: float = 4.0  # seconds; shorter pieces are ready sooner, and longer ones heard better
    max_lag: float = 60.0  # seconds of speech that may wait for the recogniser
    can_wait: Callable[[], bool] = lambda: True  # if not, speech past max_lag is skipped
    tap: Callable[[float, Samples], None] = lambda time, samples: None


def _audio_in(items: Sequence[Input]) -> list[Samples | Skip | Outage]:
    return [item for item in items if isinstance(item, (np.ndarray, Skip, Outage))]


class Stream:
    def __init__(self, engine: Engine, source: Source, *, live: Live | None = None) -> None:
        self._engine, self._source, self._live = engine, source, live
        self._reader: asyncio.Task[None] | None = None
        self._backlog = Backlog()
        self._splitter: PauseSplitter | None = None
        self._pool: RecognitionPool | None = None
        self._group: list[Job] = []
        self._timer: asyncio.TimerHandle | None = None
        self._waiting: asyncio.Timeout | None = None  # while the reader may be interrupted
        self._grace: float | None = None
        self.received = live.start if live else 0.0  # seconds of input taken in
        self.processed = self.received  # and those turned into events
        self.piped = False  # whether a recording may arrive slowly

    @property
    def worked(self) -> float:
        """Seconds of input that need no more recognition, in whatever order it was done."""
        waiting = self._backlog.unrecognised()
        return self.received - sum(speech.end - speech.start for speech in waiting)

    @property
    def lag(self) -> float:
        """Seconds of input since the oldest speech that still awaits the recogniser."""
        waiting = self._backlog.unrecognised()
        return max(0.0, self.received - waiting[0].end) if waiting else 0.0

    def stop(self, grace: float = 0.0) -> None:
        """End the input here. Live speech not recognised within `grace` seconds becomes a gap."""
        if self._grace is None:
            self._grace = grace
            if self._waiting is not None:
                self._waiting.reschedule(0)
            if self._reader is not None and self._reader.done():
                asyncio.get_running_loop().call_later(grace, self._give_up)

    def start(self) -> asyncio.Task[None]:
        """Begin reading ahead of `events`."""
        if self._reader is None:
            self._reader = asyncio.create_task(self._read(), name="read")
        return self._reader

    def when_input_ends(self, call: Callable[[], object]) -> None:
        self.start().add_done_callback(lambda _: call() if self._grace is None else None)

    async def events(self) -> AsyncGenerator[list[Event], None]:
        """An error in the input is raised after the events before it, with the story closed."""
        reader = self.start()
        try:
            segmenter = await asyncio.to_thread(self._engine.segmenter)
            while heard := await self._backlog.take():
                events = await asyncio.to_thread(segmenter.feed_all, heard)
                self.processed = max(self.processed, segmenter.time)
                if events:
                    yield events
            if events := await asyncio.to_thread(segmenter.flush):
                yield events
            await reader
        finally:
            await self.close()

    async def close(self) -> None:
        self._grace = self._grace or 0.0
        self._backlog.discard()
        if self._reader is not None:
            self._reader.cancel()
            await asyncio.gather(self._reader, return_exceptions=True)
        self._backlog.discard()
        self._splitter = None

    async def _read(self) -> None:
        try:
            async with aclosing(self._source):
                while (items := await self._next()) is not None:
                    await self._accept(items)
        finally:
            if self._splitter is not None:
                self._queue(self._splitter.flush())
            self._send_group()
            self._backlog.close()
            if self._grace is not None:
                asyncio.get_running_loop().call_later(self._grace, self._give_up)

    async def _next(self) -> Sequence[Input] | None:
        """The next input, once there is room for it; None at the end, or on `stop`."""
        if self._grace is not None:
            return None
        try:
            async with asyncio.timeout(None) as self._waiting:
                await self._make_room()
                items = await anext(self._source, None)
                if self._splitter is None and _audio_in(items or ()):
                    loading = asyncio.to_thread(self._new_splitter)
                    self._pool, self._splitter = await asyncio.gather(self._engine.pool(), loading)
                return items
        except TimeoutError:
            if self._grace is None:
                raise
            return None
        finally:
            self._waiting = None

    async def _make_room(self) -> None:
        while True:
            waiting = self._backlog.unrecognised()
            has_room = len(self._backlog) < MAX_ITEMS
            if has_room and self._live is None:
                if len(waiting) < GROUP * (2 + self._engine.workers // 4):
                    return
            elif has_room and self._live is not None:
                unstarted = [speech for speech in waiting if speech.job.samples is not None]
                if not unstarted or self.received - unstarted[0].end <= self._live.max_lag:
                    return
                if not self._live.can_wait():
                    unstarted[0].abandon("recognition fell behind")
                    continue
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._backlog.progress()

    async def _accept(self, items: Sequence[Input]) -> None:
        if self._splitter is not None and (audio := _audio_in(items)):
            self._queue(await asyncio.to_thread(self._split, self._splitter, audio))
            self.received = self._splitter.time
        for item in items:
            if isinstance(item, Unit | Tick | Loss):
                self.received = max(
                    self.received, item.time if isinstance(item, Tick) else item.end
                )
                self._backlog.put(item)

    def _new_splitter(self) -> "PauseSplitter":
        from radioseg_stream.audio.splitter import PauseSplitter
        from radioseg_stream.audio.vad import DETECTORS

        settings, live = self._engine.settings, self._live
        return PauseSplitter(
            DETECTORS[settings.vad](),
            settings.pause,
            piece=live.piece if live else math.inf,
            dead_air=live.dead_air if live else math.inf,
            start=self.received,
        )

    def _split(
        self, splitter: "PauseSplitter", audio: list[Samples | Skip | Outage]
    ) -> list["Cut"]:
        cuts = []
        for item in audio:
            if isinstance(item, Skip):
                cuts += splitter.skip(item)
            elif isinstance(item, Outage):
                cuts += [*splitter.flush(), Tick(splitter.time + item.seconds)]
            else:
                if self._live is not None:
                    self._live.tap(splitter.time, item)
                cuts += splitter.feed(item)
        return cuts

    def _queue(self, cuts: list["Cut"]) -> None:
        assert self._pool is not None
        for cut in cuts:
            if not isinstance(cut, Utterance):
                self._backlog.put(cut)
                if not isinstance(cut, Tick):  # or many of these could fill the backlog behind it
                    self._send_group()
                continue
            job = Job(cut.samples, cut.final)
            self._backlog.put(Speech(cut.start, cut.end, job))
            if not len(cut.samples):  # the piece before it turns out to have been the last
                job.samples = None
                job.text.set_result("")
            elif self._live is not None:
                self._pool.submit_live(self, job)
            else:
                self._group.append(job)
                if len(self._group) == GROUP:
                    self._send_group()
                elif self.piped and self._timer is None:
                    loop = asyncio.get_running_loop()
                    self._timer = loop.call_later(_GROUP_WAIT, self._send_group)

    def _send_group(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        group, self._group, self._timer = self._group, [], None
        if group and self._pool is not None:
            self._pool.submit_group(group)

    def _give_up(self) -> None:
        if self._live is None:
            self._backlog.discard()
        for speech in self._backlog.unrecognised():
            speech.abandon("stopped")
