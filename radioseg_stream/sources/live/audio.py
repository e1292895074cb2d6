"""Live audio that never ends: a source that fails is opened again, and the loss is counted."""

import asyncio
import json
import os
import random
import sys
import time
from array import array
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing, suppress

import numpy as np

from radioseg_stream.errors import RadiosegError
from radioseg_stream.plumbing.background import in_thread
from radioseg_stream.settings import InputOptions
from radioseg_stream.sources.live import wire
from radioseg_stream.sources.live.clock import LiveClock
from radioseg_stream.sources.recordings import STDIN, Item, open_recording
from radioseg_stream.units import SAMPLE_RATE, Outage, Samples, Skip

STALL = 14.0  # seconds
BACK_OFF = (0.5, 30.0)

_HEALTHY = 30.0  # seconds of audio after which the back-off starts again from its least
_RECENT_PACKETS = 4000  # about 100 s
_OPENING_PACKETS = 1_000_000  # a file of about seven hours
_AHEAD = 5.0  # seconds
_CATCH_UP = 90.0  # seconds; no server keeps more, so after a longer outage audio has been lost
_BURSTS_TO_A_STALL = 3  # as Streamlink counts them, so that its own verdict comes first

Report = Callable[[str | None], None]  # told what is wrong, or None once it is right


class LiveAudio:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._clock: LiveClock | None = None

    def is_ahead(self) -> bool:
        """Whether audio comes faster than it is broadcast, so that making it wait loses none."""
        return self._clock is not None and self._clock.lead(time.monotonic()) > _AHEAD

    def _timed(self, item: Samples | Skip) -> list[Samples | Skip]:
        assert self._clock is not None
        seconds = item.seconds if isinstance(item, Skip) else len(item) / SAMPLE_RATE
        missing = self._clock.advance(seconds, time.monotonic())
        return [item, Skip(missing, "the source delivered too little audio")] if missing else [item]

    def _outage(self) -> list[Samples | Skip | Outage]:
        return [Outage(max(0.0, -self._clock.lead(time.monotonic())))] if self._clock else []

    def _resume(self, reason: str, overlaps: bool = False, burst: float = 0.0) -> list[Skip]:
        """Start a new connection. Unless it overlaps the last, what lies between them was lost."""
        now, old = time.monotonic(), self._clock
        if overlaps and old is not None and old.lead(now) > -_CATCH_UP:
            old.carry_on(now)
            return []
        self._clock = LiveClock(now)
        self._clock.burst = burst
        return [] if old is None else [Skip(max(0.0, -old.lead(now)), reason)]


class CapturedAudio(LiveAudio):
    """A stream or a sound card."""

    def __init__(
        self,
        source: str,
        report: Report,
        *,
        channel: int | None = None,
        headers: Mapping[str, str] | None = None,
        header_origins: Sequence[str] = (),
    ) -> None:
        super().__init__(report)
        self._request: dict[str, object] = {
            "source": source,
            "channel": channel,
            "headers": headers or {},
            "header_origins": header_origins,
        }
        self._opening = array("I")  # the checksums of a connection, from its start
        self._recent: deque[int] = deque(maxlen=_RECENT_PACKETS)

    async def items(self) -> AsyncGenerator[list[Samples | Skip | Outage], None]:
        delay, cause, began = BACK_OFF[0], "", time.monotonic()
        while True:
            heard = 0
            try:
                async with aclosing(self._connection(cause)) as connection:
                    async for items in connection:
                        heard += sum(len(item) for item in items if isinstance(item, np.ndarray))
                        yield [*items]
                fault = "the process that reads the source died"
            except TimeoutError:
                fault = "the source stalled"
            except (RadiosegError, OSError) as error:
                fault = str(error)
            self._report(fault)
            cause = fault if heard or not cause else cause
            self._clock = self._clock or LiveClock(began)  # a late start is a loss too
            if heard > _HEALTHY * SAMPLE_RATE:
                delay = BACK_OFF[0]
            # An outage must not hold back the last words, or keep the story open.
            retry_at = time.monotonic() + delay * random.uniform(0.8, 1.0)
            while (left := retry_at - time.monotonic()) > 0:
                yield self._outage()
                await asyncio.sleep(min(left, 1))
            delay = min(2 * delay, BACK_OFF[1])

    async def _connection(self, cause: str) -> AsyncGenerator[list[Samples | Skip], None]:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "radioseg_stream.sources.live.capture"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,  # FFmpeg's log quotes URLs
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            limit=1 << 20,
        )
        assert process.stdin and process.stdout
        checksums, repeated, resumed, burst = array("I"), False, False, 0.0
        try:
            request = self._request | {
                "recent": list(self._recent),
                "opening": self._opening.tolist(),
                "heard_until": self._clock.heard_until if self._clock else 0,
            }
            process.stdin.write(json.dumps(request).encode() + b"\n")
            while True:
                async with asyncio.timeout(STALL + _BURSTS_TO_A_STALL * burst):
                    header = await process.stdout.readexactly(wire.HEADER.size)
                    kind, length = wire.HEADER.unpack(header)
                    payload = await process.stdout.readexactly(length)
                value = (
                    np.frombuffer(payload, np.float32)
                    if kind == wire.AUDIO
                    else json.loads(payload)
                )
                match kind:
                    case wire.ERROR:
                        raise RadiosegError(value)
                    case wire.CHECKSUMS:
                        self._recent.extend(value)
                        checksums.extend(value if len(checksums) < _OPENING_PACKETS else ())
                    case wire.REPEATED:
                        repeated = True
                    case wire.BURST:
                        burst = float(value)
                    case wire.REMEMBER:
                        self._request.update(value)
                    case _:
                        item = Skip(*value) if kind == wire.SKIP else value
                        lost = [] if resumed else self._resume(cause, repeated, burst)
                        resumed = True
                        self._report(item.reason if isinstance(item, Skip) and burst else None)
                        yield [*lost, *self._timed(item)]
        except asyncio.IncompleteReadError:
            return
        finally:
            if checksums != self._opening[: len(checksums)]:
                self._opening = checksums
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()


class PipedAudio(LiveAudio):
    """Raw PCM on standard input. It cannot be opened again, so its end is the station's end."""

    def __init__(self, rate: int, report: Report) -> None:
        super().__init__(report)
        self._options = InputOptions(rate=rate)

    def _read(self) -> Iterator[Item]:
        yield from open_recording(STDIN, self._options, 0).items

    async def items(self) -> AsyncGenerator[list[Samples | Skip | Outage], None]:
        stalled = True
        async with aclosing(in_thread(self._read(), idle=STALL)) as batches:
            async for batch in batches:
                if not batch:
                    stalled = True
                    self._report("the source stalled")
                    yield self._outage()
                    continue
                lost = self._resume("the source stalled") if stalled else []
                stalled = False
                self._report(None)
                audio = (item for item in batch if isinstance(item, (np.ndarray, Skip)))
                yield [*lost, *(timed for item in audio for timed in self._timed(item))]
