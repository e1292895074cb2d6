"""Stored events, read back story by story.

A journal is read where it lies. Saved events and the events of a replay are put into a temporary
table of the same shape. So memory stays flat, and a story costs only its own rows.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, GapEvent, StoryEvent, UnitEvent, story_id, to_json
from radioseg_stream.formats.saved_events import EVENTS_SUFFIX
from radioseg_stream.plumbing.folders import files_under
from radioseg_stream.store import tables

_KEPT = (UnitEvent, StoryEvent, GapEvent)


@dataclass(frozen=True)
class Story:
    """A story's event, with the units that it was made from."""

    event: StoryEvent
    read_units: Callable[[], list[UnitEvent]]

    @cached_property
    def units(self) -> list[UnitEvent]:
        return self.read_units()

    @property
    def clip(self) -> Path | None:
        """A daemon's clip, if it is still kept."""
        path = Path(self.event.clip or "")
        return path if path.suffix == ".mp3" and path.is_file() else None

    @property
    def whole(self) -> StoryEvent:
        """With its text, which release 0.1 did not put into the event."""
        if self.event.text is not None:
            return self.event
        return replace(self.event, text="".join(unit.text or "" for unit in self.units) or None)


@dataclass
class Results:
    """Some of the stories of one station or recording."""

    table: "EventTable"
    station: str
    rows: list[int]
    gap_rows: list[int] = field(default_factory=list)
    audio: Path | None = None

    def stories(self) -> Iterator[Story]:
        return (story for row in self.rows if (story := self.table.story(row)))

    def gaps(self) -> list[GapEvent]:
        return [gap for row in self.gap_rows if isinstance(gap := self.table.event(row), GapEvent)]

    def keep(self, wanted: Callable[[Story], bool]) -> None:
        self.rows = [row for row in self.rows if (s := self.table.story(row)) and wanted(s)]


class EventTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self.origin = db, ""
        self._reached: dict[str, float] = {}
        self.restarted: set[str] = set()  # stations whose times began again among those added
        self.is_damaged = False  # if so, what could be read has been

    @classmethod
    def temporary(cls) -> Self:
        db = tables.connect("")
        db.executescript(tables.EVENTS)
        return cls(db)

    @classmethod
    def of_journal(cls, path: Path) -> Self:
        table = cls(tables.open_for_reading(path))
        try:
            (table.origin,) = table._db.execute("SELECT stream FROM journal").fetchone()
        except sqlite3.Error as error:
            raise RadiosegError(f"cannot read the journal {path}: {error}") from error
        return table

    def close(self) -> None:
        self._db.close()

    def add(self, events: Iterable[Event]) -> None:
        def rows() -> Iterator[tuple[str, str, str]]:
            for event in events:
                if isinstance(event, UnitEvent):
                    if event.start < self._reached.get(event.station, 0):
                        self.restarted.add(event.station)
                    self._reached[event.station] = event.start
                if isinstance(event, _KEPT):
                    yield event.station, event.type, to_json(event)

        try:
            self._db.executemany("INSERT INTO events VALUES (NULL, 0, ?, ?, ?)", rows())
        except sqlite3.Error as error:
            raise RadiosegError(f"cannot keep the events in a temporary file: {error}") from error

    def add_story(self, story: Story) -> int:
        """In any order. Returns its row."""
        fence = UnitEvent(
            station=story.event.station, start=-1, end=-1, phonemes="", topic=None, scores={}
        )
        self.add([fence, *story.units, story.event])
        return self.span()[1]

    def stations(self) -> list[str]:
        return self._read(tables.stations)

    def topics(self) -> set[str]:
        """Those of the models that made each station's first and last units."""
        query = "SELECT {}(seq) FROM events WHERE station = ? AND type = 'unit'"
        rows = (
            self._rows(query.format(end), s)[0][0]
            for s in self.stations()
            for end in ("min", "max")
        )
        return {
            t for row in rows if isinstance(unit := self.event(row), UnitEvent) for t in unit.scores
        }

    def span(self) -> tuple[int, int]:
        """The numbers of the first and last rows."""
        first, last = (
            self._rows(f"SELECT {end}(seq) FROM events")[0][0] or 0 for end in ("min", "max")
        )
        return first, last

    def story_rows(self, after: int, count: int) -> list[int]:
        """The next stories of all the stations."""
        query = (
            "SELECT seq FROM events WHERE station = ? AND type = 'story' AND seq > ? "
            "ORDER BY seq LIMIT ?"
        )
        return sorted(
            row for name in self.stations() for (row,) in self._rows(query, name, after, count)
        )[:count]

    def latest(self, station: str, kind: str, count: int) -> list[Event]:
        """Newest first."""
        return self._read(lambda db: list(islice(tables.latest(db, station, kind), count)))

    def results(self, station: str, since: float = -1e18, until: float = 1e18) -> Results:
        """The stories that were sent from `since` up to, but not at, `until` (Unix time)."""
        query = (
            "SELECT seq FROM events WHERE station = ? AND type = ? AND type <> 'unit' "
            "AND sent >= ? AND sent < ?"
        )
        stories, gaps = (
            sorted(row for (row,) in self._rows(query, station, kind, since, until))
            for kind in ("story", "gap")
        )
        return Results(self, station, stories, gaps)

    def event(self, row: int) -> Event | None:
        for (line,) in self._rows("SELECT json FROM events WHERE seq = ?", row):
            event = tables.parse(line)
            self.is_damaged |= event is None
            return event
        return None

    def story(self, row: int) -> Story | None:
        if not isinstance(event := self.event(row), StoryEvent):
            return None
        if old := not event.id:
            origin = f"{self.origin}/{event.station}/{event.seq}/{event.headline}"
            event = replace(event, id=story_id(origin, event.start))

        def units() -> list[UnitEvent]:
            found = self._read(lambda db: self._units(db, event, row))
            # Release 0.1 did not say which text was recognised, and matched all of it by sound.
            return [replace(unit, recogniser="unknown") for unit in found] if old else found

        return Story(event, units)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._read(lambda db: db.execute(query, values).fetchall())

    def _read(self, query: Callable[[sqlite3.Connection], list[Any]]) -> list[Any]:
        """At the first damage, what can be read is copied, and the copy is read from then on."""
        try:
            try:
                return query(self._db)
            except sqlite3.DatabaseError as error:
                if not tables.is_damage(error):
                    raise
            (last,) = self._db.execute("SELECT last_seq FROM journal").fetchone()
            copy = self.temporary()._db
            rows = tables.readable_rows(self._db, 0, last)
            copy.executemany("INSERT INTO events VALUES (?,?,?,?,?)", rows)
            self._db, self.is_damaged = copy, True
            return query(copy)
        except sqlite3.Error as error:
            raise RadiosegError(f"cannot read the stored events: {error}") from error

    @staticmethod
    def _units(db: sqlite3.Connection, story: StoryEvent, row: int) -> list[UnitEvent]:
        """They lie just before it, behind the first few of the next story."""
        units = []
        for unit in tables.latest(db, story.station, "unit", before=row):
            assert isinstance(unit, UnitEvent)
            if unit.start < story.start:
                break
            if unit.start < story.end:
                units.append(unit)
        return units[::-1]


def results_under(folder: Path) -> list[Path]:
    return [
        file for file in files_under(folder) if file.name.endswith(EVENTS_SUFFIX) and file.is_file()
    ]


def air_time(event: Event | None) -> float | None:
    """Unix time. A daemon of release 0.1 said only when a story was sent, at its end."""
    if not isinstance(event, StoryEvent):
        return None
    with suppress(ValueError):
        if event.aired:
            return datetime.fromisoformat(event.aired).timestamp()
        if event.wall_time:
            return datetime.fromisoformat(event.wall_time).timestamp() - (event.end - event.start)
    return None
