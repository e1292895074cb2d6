"""Gives one stream's stories their air time and their thread."""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import islice

from radioseg_stream.events import AlertEvent, Event, GapEvent, PieceEvent, StoryEvent, UnitEvent
from radioseg_stream.threads.memory import News, Threads
from radioseg_stream.threads.said import ends_sentence
from radioseg_stream.units import Unit

_LATELY = 40  # units of a story on air that are looked at for news; it bounds the cost of each
_CLUES = 2  # units before one, which help to tell its event
_LOOSE = 200  # units that are kept while no story is open


class Linker:
    """`aired` gives the time on air of a time in the stream."""

    def __init__(
        self,
        threads: Threads | None = None,
        aired: Callable[[float], str | None] = lambda time: None,
        station: str = "",
    ) -> None:
        self._threads, self._aired, self._station = threads, aired, station
        self._units: deque[UnitEvent] = deque()
        self.opened: float | None = None  # when the story on air began

    def feed(self, events: Sequence[Event]) -> list[Event]:
        linked: list[Event] = []
        for event in events:
            if event.type == "unit" and self._threads:
                self._units.append(event)
                if self.opened is None and len(self._units) > _LOOSE:
                    self._units.popleft()
            elif event.type == "boundary":
                self.opened = event.time
            elif isinstance(event, AlertEvent | GapEvent | PieceEvent) and not event.aired:
                event = replace(event, aired=self._aired(event.start))
            if isinstance(event, StoryEvent):
                if self._threads:
                    units = self._between(event.start, event.end)
                    event = self._threads.add(event, units, self._station)
                while self._units and self._units[0].start < event.end:
                    self._units.popleft()
                self.opened = None
            linked.append(event)
        return linked

    def news(self, start: float, end: float, among: Collection[str], is_over: bool) -> News:
        """As `Threads.news_in`, for the units in this time."""
        assert self._threads is not None
        units = self._between(start, end)
        if not is_over:
            first = max(0, len(units) - (_LATELY if self.opened is not None else 1))
            earliest = max(0, first - _LATELY)
            while first > earliest and not ends_sentence(units[first - 1]):
                first -= 1
            units = units[first:]
        aired = self._aired(units[0].start) if units else None
        return self._threads.news_in(units, aired, self._station, among, is_over)

    def reported(self, unit: Unit) -> str:
        """What earlier reports said of the event that a recognised unit seems to tell of."""
        if not (self._threads and unit.text):
            return ""
        before = [each.text or "" for each in islice(reversed(self._units), _CLUES)]
        return self._threads.reported("".join([*before[::-1], unit.text]), self._aired(unit.start))

    def _between(self, start: float, end: float) -> list[UnitEvent]:
        return [unit for unit in self._units if start <= unit.start < end]
