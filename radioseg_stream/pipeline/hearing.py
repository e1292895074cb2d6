"""The stages that only audio passes: the splitter, and the way to the recogniser."""

import asyncio
import math
from collections.abc import Sequence
from typing import Self

from radioseg_stream.audio.splitter import PauseSplitter
from radioseg_stream.audio.vad import DETECTORS
from radioseg_stream.pipeline.backlog import Backlog
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.pace import Live, Pace
from radioseg_stream.recognition.scheduler import Request, Scheduler
from radioseg_stream.units import Mark, Outage, Samples, Skip, Tick, Utterance


class Hearing:
    def __init__(
        self,
        splitter: PauseSplitter,
        scheduler: Scheduler,
        backlog: Backlog,
        pace: Pace,
        live: Live,
    ) -> None:
        self._splitter, self._scheduler, self._backlog = splitter, scheduler, backlog
        self._pace, self._live = pace, live

    @classmethod
    async def open(cls, engine: Engine, backlog: Backlog, pace: Pace, live: Live | None) -> Self:
        live = live or Live(piece=math.inf)
        detector, scheduler = await asyncio.gather(
            asyncio.to_thread(DETECTORS[engine.settings.vad]), engine.scheduler()
        )
        splitter = PauseSplitter(
            detector,
            engine.settings.pause,
            piece=live.piece,
            dead_air=live.dead_air,
            start=live.start,
        )
        return cls(splitter, scheduler, backlog, pace, live)

    async def feed(self, audio: Sequence[Samples | Skip | Outage]) -> float:
        """Returns the time that the input has reached."""
        self._queue(await asyncio.to_thread(self._split, audio))
        return self._splitter.time

    def flush(self) -> None:
        self._queue(self._splitter.flush())
        self._pace.flush()

    def _split(self, audio: Sequence[Samples | Skip | Outage]) -> list[Utterance | Mark]:
        splitter, cuts = self._splitter, []
        for item in audio:
            if isinstance(item, Skip):
                cuts += splitter.skip(item)
            elif isinstance(item, Outage):
                self._live.rest()
                cuts += [*splitter.flush(), Tick(splitter.time + item.seconds)]
            else:
                self._live.tap(splitter.time, item)
                cuts += splitter.feed(item)
        return cuts

    def _queue(self, cuts: list[Utterance | Mark]) -> None:
        for cut in cuts:
            if isinstance(cut, Utterance):
                self._backlog.put(request := Request(cut))
                if request.size:
                    self._pace.submit(self._scheduler, request)
            else:
                self._backlog.put(cut)
                # Or many of these could fill the backlog behind a group that is not yet full.
                if not isinstance(cut, Tick) or cut.sound_since is not None:
                    self._pace.flush()
