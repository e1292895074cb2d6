"""One station: its source, its stream and its state."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import UTC, datetime

import zmq

from radioseg_stream.airtime.on_air import OnAir
from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.daemon.timetable import Gate, programme_at
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import (
    DeadAirEvent,
    Event,
    GapEvent,
    PieceEvent,
    StationStatus,
    StoryEvent,
    UnitEvent,
)
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.pace import Live
from radioseg_stream.pipeline.stream import Source, Stream
from radioseg_stream.plumbing.logs import log
from radioseg_stream.plumbing.times import moment_of
from radioseg_stream.recognition.scheduler import FAILED
from radioseg_stream.sources.live.audio import CapturedAudio, PipedAudio
from radioseg_stream.sources.live.clock import Arrivals
from radioseg_stream.sources.live.messages import LiveUnits, socket_messages, stdin_messages
from radioseg_stream.store.journal import wall_time
from radioseg_stream.store.pieces import aired_at
from radioseg_stream.store.recorder import Recorder, Track
from radioseg_stream.threads.linker import Linker
from radioseg_stream.threads.memory import Threads
from radioseg_stream.transport.security import Server
from radioseg_stream.units import DEAD_AIR_LEVEL, SAMPLE_RATE, Samples

_GRACE = 4.0  # seconds for the recogniser to finish on the way out
_RESTART_DELAY = 2.0  # seconds, so that a fault that recurs does not spin
_LAGGING = 20.0  # seconds
_FAILED = "the station failed"

Send = Callable[[Sequence[Event]], Awaitable[None]]
Unfinished = Callable[[str], Awaitable[list[Event]]]  # the events that end what is open


class Station:
    def __init__(
        self,
        name: str,
        config: DaemonConfig,
        engine: Engine,
        server: Server,
        recorder: Recorder | None,
        threads: Threads,
    ) -> None:
        self.name = name
        self.time = recorder.reached(name) if recorder else 0.0  # no time is recorded twice
        self.last_story: str | None = None
        self.last_heard: str | None = None
        self.failure: RadiosegError | None = None
        self._config, self._own = config, config.stations[name]
        self._engine, self._recorder = engine, recorder
        self._threads = threads
        self._arrivals = Arrivals()
        self._track = Track(recorder, name, self._aired) if recorder else None
        self._on_air = OnAir()
        self._log = log.bind(station=name)
        self._stream: Stream | None = None
        self._state = "connecting"
        self._error: str | None = None
        self._recogniser: str | None = None  # that heard its last unit
        self._deafness: str | None = None  # how the recogniser failed, unless it has worked since
        self._refusal: str | None = None  # of a sender's message, unless one has done since
        self._dead_air = self._stopping = False
        if self._own.kind == "socket":
            self._socket = server.bind(zmq.PULL, self._own.source, rcvhwm=200)

    def status(self) -> StationStatus:
        stream, state = self._stream, self._state
        lag = stream.lag if stream else 0.0
        if state == "live":
            state = "dead_air" if self._dead_air else "lagging" if lag > _LAGGING else state
        if state == "live" and self._deafness:
            state = "deaf"
        if self._is_resting() and state != "ended":
            state = "resting"
        return StationStatus(
            state=state,
            time=round(stream.received if stream else self.time, 3),
            lag=round(lag, 3),
            error=self._error or self._deafness or (self._refusal if self._dead_air else None),
            last_story=self.last_story,
            recogniser=self._recogniser,
            on_air=self._on_air.opening,
            last_heard=self.last_heard,
            audio_since=self._recorder.since(self.name) if self._recorder else None,
        )

    def stop(self) -> None:
        self._stopping = True
        if self._stream is not None:
            self._stream.stop(_GRACE)

    async def run(self, send: Send, unfinished: Unfinished) -> None:
        """Until it is stopped or standard input ends. No failure escapes to the other stations."""
        while not self._stopping:
            self._stream = stream = self._open()
            stream.origin, stream.station = uuid.uuid4().hex, self.name
            stream.linker = Linker(self._threads, self._aired, self.name)
            try:
                async with aclosing(stream.events()) as batches:
                    async for events in batches:
                        await self._send(events, send)
                break
            except Exception as error:
                self._report(str(error))
                if self._own.source == "-":
                    self.failure = RadiosegError(f"{self.name}: {error}")
                    break
                self._log.exception("the station failed and will start again")
                failed_at = time.monotonic()
                try:
                    await self._send(await unfinished(self.name), send)
                except Exception:  # the same fault again, perhaps
                    self._log.exception("its open story could not be closed")
                await asyncio.sleep(_RESTART_DELAY)
                self.time = round(stream.received + time.monotonic() - failed_at, 3)
                lost = GapEvent(start=round(stream.processed, 3), end=self.time, reason=_FAILED)
                await self._send([lost], send)
        self._state = "ended"
        self._rest()

    def _open(self) -> Stream:
        own, config = self._own, self._config
        live = Live(start=self.time, dead_air=config.dead_air_of(self.name), max_lag=config.max_lag)
        if own.kind in ("lines", "socket"):
            self._report(None)
            messages = (
                stdin_messages(own.encoding)
                if own.kind == "lines"
                else socket_messages(self._socket)
            )
            units = LiveUnits(config.pause, self.time, own.kind == "lines", live.dead_air)
            return Stream(self._engine, self._gated(units.items(messages)), live=live)
        audio: PipedAudio | CapturedAudio
        if own.rate:
            audio = PipedAudio(own.rate, self._report)
        else:
            audio = CapturedAudio(
                own.source,
                self._report,
                channel=own.channel,
                headers=own.headers,
                header_origins=own.header_origins,
            )
        live = replace(live, can_wait=audio.is_ahead, tap=self._tap, rest=self._rest)
        return Stream(self._engine, self._gated(audio.items()), live=live)

    async def _gated(self, source: Source) -> Source:
        gate = Gate(self._config.dead_air_of(self.name))
        async with aclosing(source):
            async for items in source:
                yield gate.feed(items, not self._is_resting(), time.monotonic())

    def _is_resting(self) -> bool:
        own = self._own
        return own.only_programmes and programme_at(own.programmes, datetime.now(UTC)) is None

    def _rest(self) -> None:
        if self._track is not None:
            self._track.flush()

    def _tap(self, moment: float, samples: Samples) -> None:
        self._arrivals.note(moment + len(samples) / SAMPLE_RATE, time.monotonic())
        if samples.size and samples.std() > DEAD_AIR_LEVEL:
            self.last_heard = wall_time(time.time())
        if self._track is not None:
            self._track.add(moment, samples)

    def _aired(self, moment: float) -> str | None:
        """Audio aired no later than it arrived. A sender's latest words are arriving now."""
        ago = self._arrivals.ago(moment, time.monotonic())
        if ago is None:
            ago = (self._stream.received if self._stream else self.time) - moment
        zero = (time.time() - max(0, ago) - moment) // 1  # so that all its times round alike
        with suppress(OverflowError, ValueError, OSError):
            return datetime.fromtimestamp(zero + moment // 1).astimezone().isoformat()
        return None

    def _report(self, error: str | None) -> None:
        if error is None and self._state != "live":
            self._log.info("listening")
        elif error != self._error:
            self._log.warning("no input; trying again", error=error)
        self._state, self._error = "live" if error is None else "reconnecting", error

    def own(self, event: Event) -> Event:
        """With the station's name, and the programme in which most of a piece lies."""
        if isinstance(event, UnitEvent | PieceEvent) and self._own.programmes:
            at = (event.start + event.end) / 2
            middle = moment_of(self._aired(at) if event.type == "unit" else aired_at(event, at))
            name = programme_at(self._own.programmes, middle) if middle else None
            event = replace(event, programme=name)
        return replace(event, station=self.name)

    async def _send(self, events: Sequence[Event], send: Send) -> None:
        await send([self._noted(event) for event in events])

    def _noted(self, event: Event) -> Event:
        self._on_air.feed(event)
        match event:
            case StoryEvent():
                self.last_story = event.headline
                self._log.info("story", topic=event.topic, headline=event.headline)
            case UnitEvent():
                self._recogniser, self._deafness, self._refusal = event.recogniser, None, None
                self.last_heard = self.last_heard if event.recogniser else wall_time(time.time())
            case GapEvent():
                self._refusal = event.reason if event.start == event.end else self._refusal
                self._deafness = event.reason if event.reason.startswith(FAILED) else self._deafness
                self._log.warning("gap", start=event.start, end=event.end, reason=event.reason)
            case DeadAirEvent():
                self._dead_air = event.end is None
                self._log.warning("dead air" if self._dead_air else "dead air is over")
        return self.own(event)
