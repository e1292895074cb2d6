"""What is on air, read from the end of a journal. It never waits for the index."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from radioseg_stream.events import (
    AlertEvent,
    BoundaryEvent,
    HeartbeatEvent,
    StationStatus,
    StoryEvent,
    UnitEvent,
)
from radioseg_stream.outputs.lines import Line, line_of
from radioseg_stream.store import beside
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.library import tape_of
from radioseg_stream.store.tape import clip_range
from radioseg_stream.topics.spotting import words_of
from radioseg_stream.topics.vocabulary import Vocabulary

_LINES, _STORIES, _ALERTS = 8, 3, 20


@dataclass(frozen=True)
class Heard:
    """An alert, and the range of its station's time to play for it, if that is kept."""

    alert: AlertEvent
    audio: tuple[float, float] | None


@dataclass(frozen=True)
class StationNow:
    name: str
    status: StationStatus | None
    open: BoundaryEvent | None  # of the story on air
    lines: list[Line]
    stories: list[StoryEvent]


@dataclass(frozen=True)
class Now:
    running: bool
    faults: dict[str, str]
    undelivered: list[str]
    stations: list[StationNow]
    alerts: list[Heard]


def now(journal: Path, vocabulary: Vocabulary, beat: HeartbeatEvent | None) -> Now:
    states = beat.stations if beat else {}
    with closing(EventTable.of_journal(journal)) as table:
        names = list(states) or table.inputs()
        stations = [_station(table, name, states.get(name), vocabulary) for name in names]
        latest = (each for name in names for each in table.latest(name, AlertEvent, _ALERTS))
        alerts = sorted(latest, key=lambda alert: -alert.seq)[:_ALERTS]
        folders, stream = beside.audio(journal, table.places("audio")), table.origin
    faults = dict(beat.faults) if beat else {}
    return Now(
        beat is not None,
        faults | ({"journal": beat.journal_error} if beat and beat.journal_error else {}),
        beat.undelivered if beat else [],
        stations,
        [
            Heard(a, clip_range(a) if tape_of(folders, a.station, stream, a).holds(a) else None)
            for a in alerts
        ],
    )


def _station(
    table: EventTable, name: str, status: StationStatus | None, vocabulary: Vocabulary
) -> StationNow:
    units, stories = table.latest(name, UnitEvent, _LINES), table.latest(name, StoryEvent, _STORIES)
    opened = table.latest(name, BoundaryEvent, 1, stories[0].seq if stories else 0)
    lines = [line_of(unit, words_of(unit, vocabulary)) for unit in reversed(units)]
    return StationNow(name, status, next(iter(opened), None), lines, stories)
