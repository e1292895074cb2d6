"""The results of one station, and the choice of stories from them."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from radioseg_stream.events import AlertEvent, Event, GapEvent, StoryEvent, UnitEvent


@dataclass
class Results:
    station: str
    audio: Path | None = None
    units: list[UnitEvent] = field(default_factory=list)
    stories: list[StoryEvent] = field(default_factory=list)
    alerts: list[AlertEvent] = field(default_factory=list)
    gaps: list[GapEvent] = field(default_factory=list)

    def add(self, event: Event) -> None:
        match event:
            case UnitEvent():
                self.units.append(event)
            case StoryEvent():
                self.stories.append(event)
            case AlertEvent():
                self.alerts.append(event)
            case GapEvent():
                self.gaps.append(event)

    def units_of(self, story: StoryEvent) -> list[UnitEvent]:
        first, stop = (
            bisect_left(self.units, time, key=lambda unit: unit.start)
            for time in (story.start, story.end)
        )
        return self.units[first:stop]

    def keep(self, topics: Collection[str], mentioned_at: list[float] | None) -> None:
        """Keep the stories on one of the topics, in which one of the times (sorted) lies."""

        def wanted(story: StoryEvent) -> bool:
            if topics and story.topic not in topics:
                return False
            times = mentioned_at
            return times is None or bisect_left(times, story.start) < bisect_left(times, story.end)

        self.stories = [story for story in self.stories if wanted(story)]


def by_station(events: Iterable[Event]) -> list[Results]:
    results: dict[str, Results] = {}
    for event in events:
        if isinstance(event, UnitEvent | StoryEvent | AlertEvent | GapEvent):
            results.setdefault(event.station, Results(event.station)).add(event)
    return list(results.values())
