"""The search index of one source. It holds nothing that cannot be made again from the events.

It has an entry for each story, segment, alert and gap. The words of a piece are filed in a table
for each run of entries, which is dropped whole once those have expired.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.events import KINDS, PieceEvent, StoryEvent, story_id, to_json
from radioseg_stream.japanese.query import Query
from radioseg_stream.store import filing, private, tables
from radioseg_stream.store.pieces import Note, Piece, Place, Timed, air_time
from radioseg_stream.topics.vocabulary import Vocabulary

FORMAT_VERSION = 6  # an index of any other is made again
UNDATED = -1e18  # in place of an air time

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sources (
    source TEXT PRIMARY KEY, stamp TEXT, position INTEGER, problem TEXT, has_copies INTEGER
);
CREATE TABLE IF NOT EXISTS entries (
    row INTEGER PRIMARY KEY AUTOINCREMENT, at REAL, input TEXT, start REAL, id TEXT UNIQUE,
    length REAL, kind TEXT, station TEXT, topic TEXT COLLATE NOCASE, programme TEXT, thread TEXT,
    source TEXT, place INTEGER, subject BLOB
);
CREATE INDEX IF NOT EXISTS by_time ON entries (at, input, start, id, kind);
CREATE INDEX IF NOT EXISTS by_thread ON entries (thread) WHERE thread NOT NULL;
CREATE INDEX IF NOT EXISTS by_place ON entries (source, place);
CREATE INDEX IF NOT EXISTS by_start ON entries (input, start);
CREATE TABLE IF NOT EXISTS details (
    row INTEGER PRIMARY KEY, own INTEGER, first INTEGER, last INTEGER, event TEXT, said BLOB
);
CREATE TABLE IF NOT EXISTS names (
    facet TEXT, name TEXT, source TEXT, PRIMARY KEY (facet, name, source)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS names_by_source ON names (source);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_RUN = 1 << 16  # entries whose words share a table
_BUSY = 120.0  # seconds to wait for another process that is adding to it
_PAGE = 4096  # rows
_LONGEST = 86400  # seconds; no piece is as long
_LATEST_FIRST = "ORDER BY at DESC, input DESC, start DESC, id DESC"

Facet = Literal["station", "input", "topic", "programme"]
Key = tuple[float, str, float, str]  # entries are in its order: air time, input, start and id


class DamagedError(sqlite3.DatabaseError):
    """In a way that SQLite does not notice."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


@dataclass(frozen=True)
class Scope:
    """An empty choice lets everything through. A period leaves out what has no air time."""

    kinds: Sequence[str] = KINDS  # or alert, or gap
    stations: Sequence[str] = ()  # or inputs
    topics: Sequence[str] = ()
    programmes: Sequence[str] = ()
    thread: str | None = None
    since: float | None = None
    until: float | None = None
    must_begin: bool = False  # in the period, and not only reach into it

    def as_sql(self) -> tuple[str, list[Any]]:
        def among(column: str, values: Sequence[str]) -> str:
            return f"+{column} IN ({','.join('?' * len(values))})"

        choices = (("kind", self.kinds), ("topic", self.topics), ("programme", self.programmes))
        tests: list[tuple[str, Sequence[Any]]] = [(among(c, v), v) for c, v in choices if v]
        if names := self.stations:
            tests.append((f"({among('station', names)} OR {among('input', names)})", [*names] * 2))
        if self.thread is not None:
            tests.append(("thread = ?", [self.thread]))
        if self.until is not None:
            tests.append(("at > ? AND at < ?", [UNDATED, self.until]))
        if (since := self.since) is not None:
            earliest = since if self.must_begin else since - _LONGEST
            end = "at + start - CAST(start AS INTEGER) + length"  # `at` is in whole seconds
            tests.append((f"at >= ? AND (at >= ? OR {end} > ?)", [earliest, since, since]))
        return " AND ".join(test for test, _ in tests) or "1", [v for _, vs in tests for v in vs]


class Source(NamedTuple):
    """A file of events, or a station of a journal."""

    stamp: str = ""  # which changes if it does
    position: int = 0  # the last row that has been filed
    problem: str | None = None  # why some of it could not be read
    has_copies: bool = False  # entries that were filed under another source


class Entry(NamedTuple):
    key: Key
    event: Timed  # a piece's without its text
    source: str
    place: Place
    likely: list[int] | None = None  # the units that may hold a word of the query


class Index:
    """Without a path it is temporary."""

    def __init__(self, path: Path | None = None) -> None:
        if path is not None:
            private.make_folder(path.parent)
            private.make_file(path)
            if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
                raise PermissionError
        self._db = db = tables.connect(path or "", timeout=_BUSY, isolation_level=None)
        try:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version not in (0, FORMAT_VERSION):
                raise DamagedError
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            if not version:
                db.executescript(_SCHEMA)
        except BaseException:
            db.close()  # or the next attempt would wait for its lock
            raise

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def sources(self) -> dict[str, Source]:
        return {name: Source(*rest) for name, *rest in self._db.execute("SELECT * FROM sources")}

    def note(self, source: str, state: Source) -> None:
        self._db.execute("REPLACE INTO sources VALUES (?,?,?,?,?)", (source, *state))

    def oldest(self, source: str) -> int | None:
        """The place of its first entry."""
        query = "SELECT min(place) FROM entries WHERE source = ?"
        return self._db.execute(query, (source,)).fetchone()[0]  # type: ignore[no-any-return]

    def remove(self, source: str, before: int | None = None) -> None:
        """All of a source's entries, or those before a place in it."""
        db, values = self._db, (source, 1 << 62 if before is None else before)
        for table in ("details", "entries"):
            rows = "SELECT row FROM entries WHERE source = ? AND place < ?"
            db.execute(f"DELETE FROM {table} WHERE row IN ({rows})", values)
        for table in ("sources", "names") if before is None else ():
            db.execute(f"DELETE FROM {table} WHERE source = ?", (source,))
        for table in self._word_tables():
            first = int(table.removeprefix("words_")) * _RUN
            query = "SELECT 1 FROM entries WHERE row BETWEEN ? AND ? LIMIT 1"
            if not db.execute(query, (first, first + _RUN - 1)).fetchone():
                db.execute(f"DROP TABLE {table}")

    def add(self, item: Piece | Note, source: str, row: int, vocabulary: Vocabulary) -> bool:
        """False if it is there already."""
        db, words, place = self._db, None, Place(row)
        if isinstance(item, Piece):
            event: Timed = replace(item.event, text=None)
            name, kind, place = item.event.id, str(item.event.kind), item.place
        else:
            event, name, kind = item, story_id(to_json(item), item.start), item.type
        if db.execute("SELECT 1 FROM entries WHERE id = ?", (name,)).fetchone():
            return False
        if isinstance(item, Piece) and item.units:
            words = filing.filing_of(item.units, vocabulary)
        topic, programme = getattr(event, "topic", None), getattr(event, "programme", None)
        key = (UNDATED if (at := air_time(event)) is None else at, event.input, event.start, name)
        thread = event.thread or name if isinstance(event, StoryEvent) else None
        facts = (event.end - event.start, kind, event.station, topic, programme, thread)
        own = db.execute(
            f"INSERT INTO entries VALUES (NULL{',?' * 13})",
            (*key, *facts, source, max(place), words and words.subject),
        ).lastrowid
        details = (own, *place, to_json(event), words and words.said)
        db.execute("INSERT INTO details VALUES (?,?,?,?,?,?)", details)
        names = {
            "station": event.station,
            "input": event.input,
            "topic": topic,
            "programme": programme,
        }
        rows = [(facet, name, source) for facet, name in names.items() if name is not None]
        db.executemany("INSERT OR IGNORE INTO names VALUES (?,?,?)", rows)
        if words and own:
            db.execute(
                f"CREATE VIRTUAL TABLE IF NOT EXISTS words_{own // _RUN} USING "
                "fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii)"
            )
            query = f"INSERT INTO words_{own // _RUN} (rowid, tokens) VALUES (?,?)"
            db.execute(query, (own, words.tokens))
        return True

    def page(
        self, scope: Scope, query: Query | None, before: Key | None, count: int
    ) -> list[Entry]:
        """The latest first. With a query, they are only candidates."""
        (where, values), found = scope.as_sql(), list[Entry]()
        if before is not None:
            where, values = f"{where} AND (at, input, start, id) < (?,?,?,?)", [*values, *before]
        with self._db:
            self._db.execute("BEGIN")
            order = "INDEXED BY " + ("by_time" if scope.thread is None else "by_thread")
            if query is not None:
                if not (names := self._word_tables()):
                    return []
                each = " UNION ALL ".join(f"SELECT rowid FROM {t} WHERE {t} MATCH ?" for t in names)
                words = [filing.match_of(query)] * len(names)
                # A rare word's pieces are sorted. A common one's come sooner by going back in time.
                is_common = self._db.execute(f"{each} LIMIT 1 OFFSET {_PAGE}", words).fetchone()
                order, row = (order, "+row") if is_common else ("NOT INDEXED", "row")
                where, values = f"{row} IN ({each}) AND {where}", words + values
            sift = filing.sifter(query) if query else None
            select = f"SELECT row FROM entries {order} WHERE {where} {_LATEST_FIRST}"
            for (row,) in self._db.execute(select, values):
                likely = self._sifted(row, sift) if sift else None
                if sift and likely is None:
                    continue
                found.append(self._entry(row)._replace(likely=likely))
                if len(found) == count:
                    break
        return found

    def entry(self, name: str) -> list[Entry]:
        return self._entries("id = ?", name)

    def between(self, name: str, start: float, end: float, kinds: Sequence[str]) -> list[Entry]:
        """Those that reach into this time of an input."""
        chosen, values = Scope(kinds).as_sql()
        where = f"{chosen} AND input = ? AND start BETWEEN ? AND ? AND start + length >= ?"
        return self._entries(f"{where} ORDER BY start", *values, name, start - _LONGEST, end, start)

    def nearest(
        self, scope: Scope, subject: NDArray[np.int8], count: int
    ) -> list[tuple[float, Entry]]:
        where, values = scope.as_sql()
        query = f"SELECT row, subject FROM entries WHERE subject NOT NULL AND {where}"
        cursor = self._db.execute(query, values)
        best: list[tuple[float, int]] = []
        while page := cursor.fetchmany(_PAGE):
            table = np.frombuffer(b"".join(each for _, each in page), np.int8)
            likeness = table.reshape(len(page), -1).astype("f4") @ subject.astype("f4") / 127**2
            best += [(float(likeness[at]), page[at][0]) for at in np.argsort(-likeness)[:count]]
            best = sorted(best, reverse=True)[:count]
        return [(score, self._entry(row)) for score, row in best]

    def names(self, facet: Facet) -> list[str]:
        query = "SELECT DISTINCT name FROM names WHERE facet = ?"
        return [name for (name,) in self._db.execute(query, (facet,))]

    def undated(self, scope: Scope) -> list[str]:
        """The inputs that its period leaves out."""
        where, values = replace(scope, since=None, until=None).as_sql()
        query = f"SELECT DISTINCT input FROM entries WHERE at = ? AND {where}"
        return [name for (name,) in self._db.execute(query, [UNDATED, *values])]

    def reach(self, scope: Scope) -> list[tuple[float, float]]:
        """The air times at which its first piece begins and its last ends, if it has any."""
        where, values = scope.as_sql()
        query = f"SELECT at, at + length + 1 FROM entries WHERE at > ? AND {where} ORDER BY at"
        ends = (f"{query} {order} LIMIT 1" for order in ("ASC", "DESC"))
        return [row for each in ends for row in self._db.execute(each, [UNDATED, *values])]

    def airtime(
        self, scope: Scope, by: Literal["station", "topic", "thread"]
    ) -> list[tuple[str | None, float, int]]:
        """Seconds and pieces, for each."""
        where, values = scope.as_sql()
        query = f"SELECT {by}, sum(length), count(*) FROM entries WHERE {where} GROUP BY +{by}"
        return self._db.execute(query, values).fetchall()

    def _word_tables(self) -> list[str]:
        query = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%'"
        return [name for (name,) in self._db.execute(query)]

    def _sifted(self, row: int, sift: filing.Sifter) -> list[int] | None:
        try:
            (said,) = self._db.execute("SELECT said FROM details WHERE row = ?", (row,)).fetchone()
            return sift(said)
        except (zlib.error, TypeError) as error:
            raise DamagedError from error

    def _entries(self, where: str, *values: object) -> list[Entry]:
        with self._db:
            self._db.execute("BEGIN")
            rows = self._db.execute(f"SELECT row FROM entries WHERE {where}", values)
            return [self._entry(row) for (row,) in rows]

    def _entry(self, row: int) -> Entry:
        columns = "at, input, start, id, event, source, own, first, last"
        query = f"SELECT {columns} FROM entries JOIN details USING (row) WHERE row = ?"
        for at, name, start, own_id, line, source, *place in self._db.execute(query, (row,)):
            if isinstance(event := tables.parse(line), PieceEvent | Note):
                return Entry((at, name, start, own_id), event, source, Place(*place))
        raise DamagedError


def discard(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            Path(f"{path}{suffix}").unlink()
