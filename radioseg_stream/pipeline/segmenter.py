"""One stream's whole core: units in, events out."""

import math
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace

from radioseg_stream.airtime.interludes import Interludes
from radioseg_stream.airtime.soundbites import Soundbites
from radioseg_stream.airtime.tracker import Tracker
from radioseg_stream.alerts.watch import Stretch, Watcher
from radioseg_stream.events import (
    BoundaryEvent,
    DeadAirEvent,
    Event,
    GapEvent,
    PieceEvent,
    SegmentEvent,
    StoryEvent,
    UnitEvent,
    story_id,
)
from radioseg_stream.pipeline.airings import Airings
from radioseg_stream.threads.linker import Linker
from radioseg_stream.topics.scorer import ScoredUnit, score, scoring_ahead
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import UNCLEAR, Loss, Mark, Proofreader, Silence, Tick, Unit

_LONGEST_SOUNDBITE = 30.0  # seconds
_DOUBT = 0.2  # the chance of a boundary above which two words are not yet taken to share a story


class Segmenter:
    """`origin` tells this input from all others, for the ids of its stories.

    Where nothing does, as on a pipe, they are named after all that has been said so far.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        tracker: Tracker,
        watcher: Watcher,
        linker: Linker,
        close_after: float,
        origin: str = "",
        proofreader: Callable[[], Proofreader | None] = lambda: None,
    ) -> None:
        self._proofreader = proofreader  # for audio, once some has come
        self._vocabulary, self._tracker, self._watcher = vocabulary, tracker, watcher
        self._linker, self._close_after = linker, close_after
        self._last_speech: float | None = None  # while a story may be open
        self._grace = 0.0  # seconds since then that do not count towards closing it
        self._unbroken = False  # whether nothing but a pause has followed it
        self._last: ScoredUnit | None = None
        self._soundbites, self._interludes = Soundbites(), Interludes()
        self._airings = Airings()
        self._origin, self._checksum, self._story = origin, 0, ""
        self._stories_at: tuple[float, int] = (-1, 0)  # the last start, and how many began there
        self.time = 0.0

    def feed_all(self, items: Iterable[Unit | Mark]) -> list[Event]:
        items = list(items)
        with scoring_ahead([item for item in items if isinstance(item, Unit)]):
            return [event for item in items for event in self._feed(item)]

    def _feed(self, item: Unit | Mark) -> list[Event]:
        match item:
            case Unit():
                return self._advance(item.start) + self._unit(item)
            case Tick():
                if item.sound_since is not None:
                    self._interludes.sound(item.sound_since, item.time)
                return self._advance(item.time)
            case Loss():
                self._unbroken = False
                gap = GapEvent(
                    start=round(item.start, 3), end=round(item.end, 3), reason=item.reason
                )
                before = self._advance(item.start) if item.reason == UNCLEAR else []
                if item.reason == UNCLEAR and self._last_speech is not None:
                    # It may be a soundbite in another language, which belongs to its report.
                    self._grace = min(item.end - self._last_speech, _LONGEST_SOUNDBITE)
                    self._soundbites.unclear(item.start, item.end)
                return [*before, *self._linker.feed([gap]), *self._advance(item.end)]
            case Silence():
                end = None if item.end is None else round(item.end, 3)
                return [DeadAirEvent(start=round(item.start, 3), end=end)]

    def flush(self) -> list[Event]:
        return self._close() + self._music(math.inf)

    def _close(self) -> list[Event]:
        if self._last_speech is None:
            return []
        now = min(self.time, self._last_speech + self._close_after)
        self._last_speech = self._last = None
        self._soundbites.speech(math.inf, None)
        events = self._followed(self._tracker.close(now))
        return events + self._linker.feed(self._watcher.forget(math.inf))

    def _advance(self, time: float) -> list[Event]:
        self.time, last = max(self.time, time), self._last_speech
        if last is not None and time - last - self._grace < self._close_after:
            return []
        return self._close() + self._music(time, is_over=False)

    def _music(self, time: float, is_over: bool = True) -> list[Event]:
        found = self._interludes.before(time, is_over) if self._tracker.has_segments else []
        return self._linker.feed([self._named(event) for event in found])

    def _unit(self, unit: Unit) -> list[Event]:
        pause = None
        if self._unbroken and self._last_speech is not None:
            pause = unit.start - self._last_speech
        helps = (self._linker.reported, self._proofreader() if unit.origins else None)
        scored = score(unit, self._vocabulary, pause, self._last, *helps)
        self.time = max(self.time, unit.end)
        self._unbroken = bool(scored.morae)
        if not scored.morae:
            if unit.text is None:
                self._interludes.sound(unit.start, unit.end)
            return []
        self._last_speech, self._grace = unit.end, 0.0
        self._last = scored
        self._soundbites.speech(unit.start, unit.end)
        if not self._origin:
            self._checksum = zlib.crc32(scored.morae.encode(), self._checksum)
        self._airings.feed(scored)
        own, *others = self._tracker.feed(scored)
        assert isinstance(own, UnitEvent)
        self._watcher.feed(scored, own.topic)
        return [*self._linker.feed([own]), *self._followed(others, own)]

    def _followed(self, events: list[Event], unit: UnitEvent | None = None) -> list[Event]:
        """The tracker's events with their ids, behind the alerts that are now due."""
        watcher, link = self._watcher, self._linker.feed
        alerts, others = list[Event](), list[Event]()
        for event in events:
            if isinstance(event, StoryEvent):
                alerts += link(watcher.alerts(Stretch.of(event)))
                alerts += link(watcher.forget(event.end, event.start))
            elif isinstance(event, BoundaryEvent):
                alerts += link(watcher.forget(event.time))
            event = self._soundbites.widened(event)
            if isinstance(event, BoundaryEvent):
                others += self._music(event.time)
            elif isinstance(event, StoryEvent | SegmentEvent):
                others += self._music(event.start)
                self._interludes.covered(event.end)
            named = self._named(event)
            others += link(
                [self._airings.traced(named) if isinstance(named, PieceEvent) else named]
            )
        if unit is not None and watcher.is_waiting:
            since, likely = (round(self._tracker.one_story_since(d), 3) for d in (_DOUBT, 0.5))
            alerts += link(watcher.alerts(Stretch(since, math.inf, unit.topic, likely)))
        return alerts + others

    def _named(self, event: Event) -> Event:
        if isinstance(event, BoundaryEvent):
            self._story = self._new_id(event.time)
            return replace(event, story=self._story)
        if isinstance(event, SegmentEvent):
            return replace(event, id=self._new_id(event.start))
        return replace(event, id=self._story) if isinstance(event, StoryEvent) else event

    def _new_id(self, start: float) -> str:
        time, count = self._stories_at
        self._stories_at = (start, count + 1 if time == start else 0)
        return story_id(f"{self._origin or self._checksum}/{self._stories_at[1]}", start)
