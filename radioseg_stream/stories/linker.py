"""Gives one stream's stories their air time and their thread."""

from collections import deque
from collections.abc import Callable, Container, Sequence
from dataclasses import replace

from radioseg_stream.events import AlertEvent, Event, StoryEvent, UnitEvent
from radioseg_stream.stories.threads import Threads

_MOST_UNITS = 2000  # of a story that are compared
_HELD = 600.0  # seconds after which an alert is dropped if no story has held it


class Linker:
    """`aired` gives the time on air of a time in the stream.

    An alert of one of the `news_rules` passes at once if its sentence is new. Otherwise it waits
    for its story, and is dropped if that is a repeat.
    """

    def __init__(
        self,
        threads: Threads | None,
        aired: Callable[[float], str | None],
        news_rules: Container[str | None] = (),
    ) -> None:
        self._threads, self._aired, self._news_rules = threads, aired, news_rules
        self._units: deque[UnitEvent] = deque(maxlen=_MOST_UNITS)
        self._held: list[AlertEvent] = []

    def feed(self, events: Sequence[Event]) -> list[Event]:
        linked: list[Event] = []
        for event in events:
            if isinstance(event, UnitEvent):
                self._units.append(event)
            elif isinstance(event, AlertEvent | StoryEvent) and not event.aired:
                event = replace(event, aired=self._aired(event.start))
            if self._threads and isinstance(event, StoryEvent):
                event = self._threads.add(event, self._between(event.start, event.end))
                linked += self._close(event)
            elif (
                self._threads
                and isinstance(event, AlertEvent)
                and event.rule in self._news_rules
                and self._threads.has_had(self._between(event.start, event.end))
            ):
                self._held = [a for a in (*self._held, event) if a.start > event.start - _HELD]
                continue
            linked.append(event)
        return linked

    def _close(self, story: StoryEvent) -> list[AlertEvent]:
        """Forget what the story held, and return those of its alerts that are now due."""
        own = [alert for alert in self._held if story.start <= alert.start < story.end]
        self._held = [alert for alert in self._held if alert.start >= story.end]
        while self._units and self._units[0].start < story.end:
            self._units.popleft()
        return [] if story.relation == "repeat" else own

    def _between(self, start: float, end: float) -> list[UnitEvent]:
        return [unit for unit in self._units if start <= unit.start < end]
