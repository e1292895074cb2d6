"""One input's way through the pipeline. Every command and the Python API run this."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING

import numpy as np

from radioseg_stream.events import Event
from radioseg_stream.pipeline.backlog import Backlog
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.pace import FlatOut, Live, OnAir, Pace
from radioseg_stream.threads.linker import Linker
from radioseg_stream.units import Loss, Mark, Outage, Samples, Skip, Tick, Unit

if TYPE_CHECKING:
    from radioseg_stream.pipeline.hearing import Hearing

Input = Samples | Skip | Outage | Unit | Mark
Source = AsyncGenerator[Sequence[Input], None]

_RECHECK = 1.0  # seconds after which a source that was made to wait is asked again if it can


def _audio_in(items: Sequence[Input]) -> list[Samples | Skip | Outage]:
    return [item for item in items if isinstance(item, (np.ndarray, Skip, Outage))]


class Stream:
    """One task reads the source into the backlog, and `events` segments what is ready there."""

    def __init__(self, engine: Engine, source: Source, *, live: Live | None = None) -> None:
        self._engine, self._source, self._live = engine, source, live
        self._pace: Pace = OnAir(live) if live else FlatOut(engine.workers, lambda: self.piped)
        self._reader: asyncio.Task[None] | None = None
        self._backlog = Backlog()
        self._hearing: Hearing | None = None
        self._waiting: asyncio.Timeout | None = None  # while the reader may be interrupted
        self._grace: float | None = None
        self.received = live.start if live else 0.0  # seconds of input taken in
        self.processed = self.received  # and those turned into events
        # To be set before the source's first item:
        self.piped = False  # whether a recording may arrive slowly
        self.origin = self.station = ""  # see Segmenter
        self.linker: Linker | None = None

    @property
    def worked(self) -> float:
        """Seconds of input that need no more recognition, in whatever order it was done."""
        waiting = self._backlog.unrecognised()
        return self.received - sum(request.end - request.start for request in waiting)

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
            heard = await self._backlog.take()
            segmenter = await asyncio.to_thread(
                self._engine.segmenter, self.origin, self.station, self.linker
            )
            while heard:
                events = await asyncio.to_thread(segmenter.feed_all, heard)
                self.processed = max(self.processed, segmenter.time)
                if events:
                    yield events
                heard = await self._backlog.take()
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
        self._hearing = None

    async def _read(self) -> None:
        try:
            async with aclosing(self._source):
                while (items := await self._next()) is not None:
                    await self._accept(items)
        finally:
            if self._hearing is not None:
                self._hearing.flush()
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
                if self._hearing is None and _audio_in(items or ()):
                    from radioseg_stream.pipeline.hearing import Hearing

                    parts = (self._engine, self._backlog, self._pace, self._live)
                    self._hearing = await Hearing.open(*parts)
                return items
        except TimeoutError:
            if self._grace is None:
                raise
            return None
        finally:
            self._waiting = None

    async def _make_room(self) -> None:
        backlog = self._backlog
        while backlog.is_full or not self._pace.has_room(backlog.unrecognised(), self.received):
            with suppress(TimeoutError):
                async with asyncio.timeout(_RECHECK):
                    await backlog.progress()

    async def _accept(self, items: Sequence[Input]) -> None:
        if self._hearing is not None and (audio := _audio_in(items)):
            self.received = await self._hearing.feed(audio)
        for item in items:
            if isinstance(item, Unit | Tick | Loss):
                reached = item.time if isinstance(item, Tick) else item.end
                self.received = max(self.received, reached)
            if isinstance(item, Unit | Mark):
                self._backlog.put(item)

    def _give_up(self) -> None:
        if self._live is None:
            self._backlog.discard()
        for request in self._backlog.unrecognised():
            request.settle(lost="stopped")
