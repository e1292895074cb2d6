"""The stages that only audio passes: the splitter, and the way to the recogniser."""

import asyncio
import math
from collections.abc import Sequence
from typing import Self

from radioseg_stream.audio.splitter import PauseSplitter
from radioseg_stream.audio.vad import DETECTORS
from radioseg_stream.pipeline.backlog import Backlog
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.pace import GROUP, Live, Pace
from radioseg_stream.recognition.reuse.memory import Take
from radioseg_stream.recognition.reuse.recut import Cut, Recutter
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
        recutter: Recutter,
    ) -> None:
        self._splitter, self._scheduler, self._backlog = splitter, scheduler, backlog
        self._pace, self._live, self._recutter = pace, live, recutter
        self._repeats = 0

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
        return cls(splitter, scheduler, backlog, pace, live, Recutter(engine.memory()))

    async def feed(self, audio: Sequence[Samples | Skip | Outage]) -> float:
        """Returns the time that the input has reached."""
        self._queue(await asyncio.to_thread(self._split, audio))
        return self._splitter.time

    def flush(self) -> None:
        self._queue(self._splitter.flush())
        for cut in self._recutter.flush():
            self._put(cut)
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
            for each in self._recutter.feed(cut):
                self._put(each)

    def _put(self, cut: Cut | Mark) -> None:
        if not isinstance(cut, Cut):
            self._backlog.put(cut)
            # Or many of these could fill the backlog behind a group that is not yet full.
            if not isinstance(cut, Tick) or cut.sound_since is not None:
                self._pace.flush()
            return
        self._backlog.put(request := Request(cut.utterance))
        if cut.take and cut.take.request:
            self._follow(request, cut.take)
        elif cut.take:
            cut.take.request = request
            self._pace.submit(self._scheduler, request)

    def _follow(self, request: Request, take: Take) -> None:
        """It gets the take's words when those come. If they never do, it is heard itself."""
        first = take.request
        assert first is not None

        def settle(_: object) -> None:
            if request.transcripts.done():
                return
            if take.request is not first:
                self._follow(request, take)
            elif self._scheduler.would_do_better(first):
                take.request = request
                self._pace.submit(self._scheduler, request)
                self._pace.flush()
            else:
                request.recogniser, request.origins = first.recogniser, first.origins
                request.settle(first.transcripts.result())

        first.transcripts.add_done_callback(settle)
        self._repeats += 1
        if first.hurry:
            first.hurry()
        elif self._repeats % GROUP == 0:  # or they could fill the backlog behind a group
            self._pace.flush()
