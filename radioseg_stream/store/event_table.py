"""Stored events, read back by row.

A journal is read where it lies. Saved events and the events of a replay are put into a temporary
table of the same shape, under the name of their input. So memory stays flat.
"""

import heapq
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import (
    AlertEvent,
    BoundaryEvent,
    Event,
    GapEvent,
    PieceEvent,
    UnitEvent,
    to_json,
)
from radioseg_stream.store import migrations, tables

E = TypeVar("E", bound=Event)

LAST = (1 << 63) - 1  # row

_PIECES, _PAGE = ("story", "segment"), 200
_OF_KIND = "FROM events INDEXED BY events_by_kind WHERE station = ? AND type = ?"


class UnitRow(NamedTuple):
    row: int
    start: float
    end: float


class EventTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self.origin = db, ""
        self._reached: dict[str, float] = {}
        self.restarted: set[str] = set()  # inputs whose times began again among those added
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
                    if event.start < self._reached.get(event.input, 0):
                        self.restarted.add(event.input)
                    self._reached[event.input] = event.start
                if isinstance(
                    event, UnitEvent | BoundaryEvent | PieceEvent | GapEvent | AlertEvent
                ):
                    yield event.input, event.type, to_json(event)

        try:
            self._db.executemany("INSERT INTO events VALUES (NULL, 0, ?, ?, ?)", rows())
        except sqlite3.Error as error:
            raise RadiosegError(f"cannot keep the events in a temporary file: {error}") from error

    def inputs(self) -> list[str]:
        return self._read(tables.stations)

    def station_of(self, name: str) -> str:
        return next((event.station for _, event in self.in_order(name, 0)), name)

    def topics(self) -> set[str]:
        """Those of the models that made each input's first and last units."""
        rows = (
            self._rows(f"SELECT {end}(seq) {_OF_KIND}", name, "unit")[0][0]
            for name in self.inputs()
            for end in ("min", "max")
        )
        units = (unit for row in rows if isinstance(unit := self.stored(row), UnitEvent))
        return {topic for unit in units for topic in unit.scores}

    def span(self) -> tuple[int, int]:
        """The numbers of the first and last rows."""
        first, last = (
            self._rows(f"SELECT {end}(seq) FROM events")[0][0] or 0 for end in ("min", "max")
        )
        return first, last

    def places(self, of: tables.Kept) -> list[str]:
        return self._read(lambda db: tables.places(db, of))

    def latest(self, name: str, kind: type[E], count: int, after: int = 0) -> list[E]:
        """Newest first."""
        found = self._read(
            lambda db: list(islice(tables.latest(db, name, kind.type, after=after), count))
        )
        events = (migrations.upgraded(event, self.origin) for event in found)
        return [event for event in events if isinstance(event, kind)]

    def sent(self, row: int) -> float | None:
        return next((t for (t,) in self._rows("SELECT sent FROM events WHERE seq = ?", row)), None)

    def stored(self, row: int) -> Event | None:
        """As it was written."""
        for (line,) in self._rows("SELECT json FROM events WHERE seq = ?", row):
            return self._parsed(line)
        return None

    def event(self, row: int) -> Event | None:
        event = self.stored(row)
        return event and migrations.upgraded(event, self.origin)

    def rows_sent(self, name: str, since: float, until: float) -> tuple[int, int]:
        """Of the first and last pieces that were sent then. If none was, the next's, and 0."""
        where = "FROM events WHERE station = ? AND type = ? AND type <> 'unit' AND sent >= ?"
        within = f"SELECT min(+seq), max(+seq) {where} AND sent < ?"
        rows = [r for kind in _PIECES for r in self._rows(within, name, kind, since, until)[0] if r]
        if rows:
            return min(rows), max(rows)
        later = f"SELECT seq {where} ORDER BY sent LIMIT 1"
        rows = [row for kind in _PIECES for (row,) in self._rows(later, name, kind, since)]
        return min(rows, default=LAST), 0

    def in_order(
        self,
        name: str,
        after: int,
        kinds: Iterable[str] = (*_PIECES, "alert", "gap"),
        wanted: Callable[[int], bool] = lambda row: True,
    ) -> Iterator[tuple[int, PieceEvent | AlertEvent | GapEvent]]:
        last = self.span()[1]  # or a daemon could add one of a kind that has run out

        def rows(kind: str, at: int) -> Iterator[tuple[int]]:
            query = f"SELECT seq {_OF_KIND} AND seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
            while page := self._rows(query, name, kind, at, last, _PAGE):
                yield from page
                (at,) = page[-1]

        for (row,) in heapq.merge(*(rows(kind, after) for kind in kinds)):
            if wanted(row) and isinstance(
                event := self.event(row), PieceEvent | AlertEvent | GapEvent
            ):
                yield row, event

    def last_piece(self, name: str, until: int) -> tuple[int, PieceEvent] | None:
        query = f"SELECT max(seq) {_OF_KIND} AND seq <= ?"
        while row := max(self._rows(query, name, kind, until)[0][0] or 0 for kind in _PIECES):
            if isinstance(event := self.event(row), PieceEvent):
                return row, event
            until = row - 1
        return None

    def last_unit(self, name: str, before: int, time: float) -> int:
        """The row of the last that had ended by then."""
        query = (
            f"SELECT seq {_OF_KIND} AND seq < ? AND json_valid(json) "
            "AND json_extract(json, '$.end') <= ? ORDER BY seq DESC LIMIT 1"
        )
        return next((row for (row,) in self._rows(query, name, "unit", before, time)), 0)

    def unit_rows(self, name: str, after: int, before: int) -> list[UnitRow]:
        times = ", ".join(f"total(json_extract(json, '$.{key}'))" for key in ("start", "end"))
        query = f"SELECT seq, {times} {_OF_KIND} AND seq > ? AND seq < ? AND json_valid(json)"
        return [
            *map(UnitRow._make, self._rows(f"{query} GROUP BY seq", name, "unit", after, before))
        ]

    def units(self, name: str, first: int, last: int) -> list[UnitEvent]:
        query = f"SELECT json {_OF_KIND} AND seq BETWEEN ? AND ? ORDER BY seq"
        events = (self._parsed(line) for (line,) in self._rows(query, name, "unit", first, last))
        return [event for event in events if isinstance(event, UnitEvent)]

    def _parsed(self, line: str) -> Event | None:
        event = tables.parse(line)
        self.is_damaged |= event is None
        return event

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
