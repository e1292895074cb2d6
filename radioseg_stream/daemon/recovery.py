"""Picks a station up where the journal left it."""

import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from radioseg_stream import times
from radioseg_stream.events import (
    BoundaryEvent,
    DeadAirEvent,
    Event,
    GapEvent,
    StoryEvent,
    UnitEvent,
    story_id,
)
from radioseg_stream.store.journal import Journal
from radioseg_stream.store.results import EventTable
from radioseg_stream.stories.features import WINDOW
from radioseg_stream.stories.summary import Summary
from radioseg_stream.stories.threads import MEMORY, Threads
from radioseg_stream.topics.scorer import score
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Unit

_MOST_UNITS = 5000


def unfinished(
    journal: Journal, station: str, vocabulary: Vocabulary, threads: Threads
) -> list[Event]:
    """The events that end what a crash left open: a story, or dead air."""
    events: list[Event] = []
    kept = (story.seq for story in journal.latest(station, "story"))
    closed = max([journal.last_closed(station, "story"), *kept])
    for boundary in journal.latest(station, "boundary", after=closed):
        assert isinstance(boundary, BoundaryEvent)
        # The story's first units were sent before the boundary was decided.
        later = journal.latest(station, "unit", _MOST_UNITS, after=boundary.seq)
        summary, units = Summary(vocabulary, boundary.time), list[UnitEvent]()
        last = None
        for unit in journal.latest(station, "unit", len(later) + 3 * WINDOW):
            if isinstance(unit, UnitEvent) and unit.start >= boundary.time:
                heard = Unit(unit.start, unit.end, tuple(unit.phonemes.split()), unit.text)
                summary.add(last := score(heard, vocabulary, last=last))
                units.append(unit)
        name = boundary.story or story_id(f"{journal.stream}/{boundary.seq}", boundary.time)
        decided = datetime.fromisoformat(boundary.wall_time or "").astimezone()
        aired = times.later(decided, boundary.time - boundary.decided_at)
        story = replace(summary.event(summary.topic()), id=name, aired=aired)
        events.append(threads.add(story, units))
    for silence in journal.latest(
        station, "dead_air", after=journal.last_closed(station, "dead_air")
    ):
        if isinstance(silence, DeadAirEvent) and silence.end is None:
            events.append(DeadAirEvent(start=silence.start, end=_reached(silence)))
    return events


def recall_threads(path: Path, threads: Threads) -> None:
    """From the stories that later ones may yet be tied to."""
    with closing(EventTable.of_journal(path)) as table:
        since = time.time() - MEMORY
        rows = [row for name in table.stations() for row in table.results(name, since).rows]
        for story in filter(None, map(table.story, sorted(rows))):
            if not threads.recall(story.event):
                threads.add(story.event, story.units)


def downtime(journal: Journal, station: str) -> GapEvent | None:
    """From the last that is known of the station until now, on the station's own clock."""
    kinds = ("unit", "gap", "dead_air")
    known = [event for kind in kinds for event in journal.latest(station, kind)]
    if not known:
        return None
    last = max(known, key=_reached)
    away = max(0.0, time.time() - datetime.fromisoformat(last.wall_time or "").timestamp())
    start = _reached(last)
    return GapEvent(start=start, end=round(start + away, 3), reason="the daemon was not running")


def last_headline(journal: Journal, station: str) -> str | None:
    stories = (e for e in journal.latest(station, "story") if isinstance(e, StoryEvent))
    return next((story.headline for story in stories), None)


def _reached(event: Event) -> float:
    assert isinstance(event, UnitEvent | GapEvent | DeadAirEvent)
    return event.start if event.end is None else event.end
