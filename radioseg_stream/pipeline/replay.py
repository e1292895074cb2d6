"""Runs recordings through the pipeline."""

import asyncio
import itertools
import os
import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

import numpy as np

from radioseg_stream.errors import RadiosegError, RecogniserError
from radioseg_stream.events import Event, GapEvent
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.pace import Live
from radioseg_stream.pipeline.stream import Input, Source, Stream
from radioseg_stream.plumbing.background import in_thread
from radioseg_stream.plumbing.iterators import Resumable
from radioseg_stream.plumbing.recorder_names import read_name
from radioseg_stream.plumbing.times import JAPAN, later, parse_time
from radioseg_stream.recognition.scheduler import FAILED
from radioseg_stream.settings import Format, InputOptions, Settings
from radioseg_stream.sources.recordings import Item, open_recording, recording_name
from radioseg_stream.threads.linker import Linker
from radioseg_stream.threads.memory import Threads
from radioseg_stream.units import SAMPLE_RATE, Loss, Tick, Unit


class Replay:
    """One recording on its way through the pipeline."""

    def __init__(
        self,
        engine: Engine,
        path: Path,
        options: InputOptions,
        *,
        speed: float | None = None,
        name: Path | None = None,
        threads: Threads | None = None,
    ) -> None:
        """`name` tells it from the others of a run, and may have folders."""
        name = name or Path(path.stem)
        station, aired = read_name(Path(*map(recording_name, map(Path, name.parts))))
        self.path, self.name = path, recording_name(name)
        self.station = options.station or station or self.name
        self.duration: float | None = None
        self.is_audio = self._finished = False
        self._engine, self._options, self._speed = engine, options, speed
        source: Source = in_thread(self._read())
        if speed is not None:
            source = _paced(source, speed, engine)
        self.stream = Stream(engine, source, live=None if speed is None else Live())
        aired = self.aired = parse_time(options.aired, JAPAN) if options.aired else aired
        self.stream.linker = Linker(
            threads, lambda time: later(aired, time) if aired else None, self.station
        )

    @property
    def share_done(self) -> float:
        if self._finished or not self.duration:
            return float(self._finished)
        return min(0.999, self.stream.worked / self.duration)

    async def batches(self, numbers: Iterator[int]) -> AsyncGenerator[list[Event], None]:
        """There is at least one, perhaps empty, unless the input cannot be used at all."""
        failure, recording = None, self.name if self.name != self.station else None
        try:
            async with aclosing(self.stream.events()) as batches:
                async for events in batches:
                    gaps = (event.reason for event in events if isinstance(event, GapEvent))
                    failure = next((gap for gap in gaps if gap.startswith(FAILED)), failure)
                    yield [
                        replace(e, station=self.station, recording=recording, seq=next(numbers))
                        for e in events
                    ]
            yield []
            if failure:
                raise RadiosegError(f"{self.path}: {failure}")
        finally:
            self._finished = True

    def _read(self) -> Iterator[Item]:
        recording = open_recording(self.path, self._options, self._engine.settings.pause)
        self.duration, self.is_audio = recording.duration, recording.is_audio
        self.stream.piped = recording.piped
        if recording.digest:
            self.stream.origin = f"{self._options.station or ''}{self.name}/{recording.digest}"
        yield from recording.items


async def _paced(source: Source, speed: float, engine: Engine) -> Source:
    """Each item when it would have been complete on air."""
    began, position = None, 0.0
    async with aclosing(source):
        async for batch in source:
            for item in batch:
                if began is None:
                    if isinstance(item, np.ndarray):
                        await engine.scheduler()
                    began = time.monotonic()
                position = _end_of(item, position)
                await asyncio.sleep(began + position / speed - time.monotonic())
                yield [item]


def _end_of(item: Input, position: float) -> float:
    if isinstance(item, np.ndarray):
        return position + len(item) / SAMPLE_RATE
    if isinstance(item, Unit | Loss):
        return item.end
    return item.time if isinstance(item, Tick) else position + getattr(item, "seconds", 0.0)


async def in_turn(
    replays: Sequence[Replay], overlap: bool
) -> AsyncGenerator[tuple[Replay, list[Event] | RadiosegError], None]:
    """The events of each recording in order, or the error that ended it.

    With `overlap`, the next is begun as one runs out, so that no worker idles in between.
    """
    numbers = itertools.count(1)
    try:
        for current, following in itertools.zip_longest(replays, replays[1:]):
            if overlap and following is not None:
                current.stream.when_input_ends(following.stream.start)
            try:
                async with aclosing(current.batches(numbers)) as batches:
                    async for events in batches:
                        yield current, events
            except RecogniserError:
                raise
            except RadiosegError as error:
                yield current, error
    finally:
        for each in replays:
            await each.stream.close()


def replay(
    path: str | os.PathLike[str],
    settings: Settings | Engine | None = None,
    *,
    speed: float | None = None,
    station: str | None = None,
    format: Format | None = None,
    encoding: str | None = None,
    channel: int | None = None,
    rate: int | None = None,
    track: str | None = None,
    aired: str | None = None,
) -> AsyncGenerator[Event, None]:
    """The events of a recording, phoneme file or transcript, as `radioseg replay` gives them.

    Pass an Engine to keep the models loaded from one call to the next. Bad input raises
    RadiosegError, after the events that came before the fault.
    """
    options = InputOptions.parse(
        {
            "station": station,
            "format": format,
            "encoding": encoding,
            "channel": channel,
            "rate": rate,
            "track": track,
            "aired": aired,
        }
    )
    if speed is not None and not speed > 0:
        raise ValueError("speed must be above 0")

    async def play() -> AsyncGenerator[list[Event], None]:
        if isinstance(settings, Engine):
            engine = settings
        else:
            engine = await asyncio.to_thread(Engine, settings or Settings())
        try:
            recording = Replay(
                engine,
                Path(path),
                options,
                speed=speed,
                threads=Threads(engine.vocabulary),
            )
            async with aclosing(recording.batches(itertools.count(1))) as batches:
                async for events in batches:
                    yield events
        finally:
            if engine is not settings:
                engine.close()

    return Resumable(play())
