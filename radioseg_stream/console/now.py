"""What is on air, read from the end of a journal."""

from contextlib import closing
from pathlib import Path
from typing import Any

from radioseg_stream.events import AlertEvent, BoundaryEvent, HeartbeatEvent, StoryEvent, UnitEvent
from radioseg_stream.outputs.pages import line_data, story_data
from radioseg_stream.store.clips import known_clip
from radioseg_stream.store.results import EventTable
from radioseg_stream.topics.spotting import words_of
from radioseg_stream.topics.vocabulary import Vocabulary

_LINES, _STORIES, _ALERTS = 8, 3, 20
_LONGEST_STORY = 2000  # units


def now(journal: Path, vocabulary: Vocabulary, beat: HeartbeatEvent | None) -> dict[str, Any]:
    states = beat.stations if beat else {}
    with closing(EventTable.of_journal(journal)) as table:
        names = list(states) or table.stations()
        alerts = [alert for name in names for alert in _alerts(table, name)]
        stations = [
            {"name": name, "status": vars(states[name]) if beat else None}
            | _station(table, name, vocabulary)
            for name in names
        ]
    faults = dict(beat.faults) if beat else {}
    return {
        "running": beat is not None,
        "faults": faults | ({"journal": beat.journal_error} if beat and beat.journal_error else {}),
        "undelivered": beat.undelivered if beat else [],
        "stations": stations,
        "alerts": [alert_data(each) for each in sorted(alerts, key=lambda a: -a.seq)[:_ALERTS]],
    }


def open_moment(
    table: EventTable, station: str, time: float, vocabulary: Vocabulary
) -> dict[str, Any]:
    """What has been said around a time that no closed story holds."""
    since = min((b.time for b in _open_story(table, station) if b.time <= time), default=time - 30)
    units = [u for u in table.latest(station, "unit", _LONGEST_STORY) if isinstance(u, UnitEvent)]
    near = [unit for unit in reversed(units) if since <= unit.start < time + 300]
    return {
        "station": station,
        "lines": [line_data(unit, words_of(unit, vocabulary)) for unit in near],
        "alerts": [alert_data(a) for a in _alerts(table, station) if abs(a.start - time) < 0.01],
    }


def alert_data(alert: AlertEvent) -> dict[str, Any]:
    shown = ("seq", "station", "start", "word", "text", "match", "rule", "topic")
    return {name: getattr(alert, name) for name in shown} | {
        "aired": alert.aired or alert.wall_time,
        "audio": known_clip(alert.clip) and f"audio/alert/{alert.seq}",
    }


def _alerts(table: EventTable, station: str) -> list[AlertEvent]:
    return [e for e in table.latest(station, "alert", _ALERTS) if isinstance(e, AlertEvent)]


def _open_story(table: EventTable, station: str) -> list[BoundaryEvent]:
    closed = max((story.seq for story in table.latest(station, "story", 1)), default=0)
    boundaries = table.latest(station, "boundary", 1)
    return [each for each in boundaries if isinstance(each, BoundaryEvent) and each.seq > closed]


def _station(table: EventTable, name: str, vocabulary: Vocabulary) -> dict[str, Any]:
    units = [u for u in table.latest(name, "unit", _LINES) if isinstance(u, UnitEvent)]
    stories = [s for s in table.latest(name, "story", _STORIES) if isinstance(s, StoryEvent)]
    opened = ({"start": b.time, "topic": b.to_topic} for b in _open_story(table, name))
    return {
        "open": next(opened, None),
        "lines": [line_data(unit, words_of(unit, vocabulary)) for unit in reversed(units)],
        "stories": [story_data(story) for story in stories],
    }
