"""Live audio that never ends: a source that fails is opened again, and the loss is counted."""

import asyncio
import json
import os
import random
import sys
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, suppress

import numpy as np

from radioseg_stream.errors import RadiosegError
from radioseg_stream.settings import InputOptions
from radioseg_stream.sources.live import capture
from radioseg_stream.sources.live.clock import LiveClock
from radioseg_stream.sources.recordings import STDIN, Item, open_recording
from radioseg_stream.threads import in_thread
from radioseg_stream.units import SAMPLE_RATE, Outage, Samples, Skip

STALL = 14.0  # seconds
BACK_OFF = (0.5, 30.0)

_HEALTHY = 30.0  # seconds of audio after which the back-off starts again from its least
_RECENT_PACKETS = 4000  # about 100 s
_AHEAD = 5.0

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

    def _resume(self, reason: str) -> list[Skip]:
        """Start a new connection's clock. What lies between the two was lost."""
        now, old = time.monotonic(), self._clock
        self._clock = LiveClock(now)
        self._report(None)
        return [] if old is None else [Skip(max(0.0, -old.lead(now)), reason)]


class CapturedAudio(LiveAudio):
    """A stream or a sound card."""

    def __init__(
        self, source: str, headers: dict[str, str], channel: int | None, report: Report
    ) -> None:
        super().__init__(report)
        self._request = {"source": source, "headers": headers, "channel": channel}
        self._recent: deque[int] = deque(maxlen=_RECENT_PACKETS)

    async def items(self) -> AsyncGenerator[list[Samples | Skip | Outage], None]:
        delay, cause, began = BACK_OFF[0], "", time.monotonic()
        while True:
            heard = 0
            try:
                async with aclosing(self._connection(cause)) as connection:
                    async for items in connection:
                        heard += sum(len(item) for item in items if not isinstance(item, Skip))
                        yield [*items]
                fault = "the source ended"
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
            *(sys.executable, "-P", "-m", capture.__name__),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,  # FFmpeg's log quotes URLs
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            limit=1 << 20,
        )
        assert process.stdin and process.stdout
        try:
            heard_until = self._clock.heard_until if self._clock else 0
            request = self._request | {"recent": list(self._recent), "heard_until": heard_until}
            process.stdin.write(json.dumps(request).encode() + b"\n")
            repeated, resumed = 0.0, False
            while True:
                async with asyncio.timeout(STALL):
                    header = await process.stdout.readexactly(capture.HEADER.size)
                    kind, length = capture.HEADER.unpack(header)
                    payload = await process.stdout.readexactly(length)
                if kind == capture.ERROR:
                    raise RadiosegError(payload.decode())
                if kind == capture.PACKETS:
                    self._recent.extend(json.loads(payload))
                elif kind == capture.REPEATED:
                    repeated += json.loads(payload)
                else:
                    is_audio = kind == capture.AUDIO
                    item = (
                        np.frombuffer(payload, np.float32)
                        if is_audio
                        else Skip(*json.loads(payload))
                    )
                    lost = [] if resumed else self._resume(cause)
                    if not resumed and repeated and self._clock:  # it joins on without a hole
                        self._clock.heard_until += repeated
                        lost = []
                    resumed = True
                    yield [*lost, *self._timed(item)]
        except asyncio.IncompleteReadError:
            return
        finally:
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
                audio = (item for item in batch if isinstance(item, (np.ndarray, Skip)))
                yield [*lost, *(timed for item in audio for timed in self._timed(item))]
