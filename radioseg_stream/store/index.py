"""The search index of one source. It holds nothing that cannot be made again from the events.

A story is filed under the first three characters, and morae, at each place where a word can be
found in it. That narrows a query down to a few candidates, and the matcher has the last word.
"""

import os
import re
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.events import StoryEvent, to_json
from radioseg_stream.japanese.matching import KEY_LENGTH, Term
from radioseg_stream.japanese.morae import to_kana
from radioseg_stream.japanese.query import Clause, Keyword, Query
from radioseg_stream.store import private, tables
from radioseg_stream.store.results import Story, air_time
from radioseg_stream.topics.spotting import passage_of, unit_of
from radioseg_stream.topics.subjects import subject_of
from radioseg_stream.topics.vocabulary import Vocabulary

FORMAT_VERSION = 2  # an index of any other is made again

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, stamp TEXT, position INTEGER);
CREATE TABLE IF NOT EXISTS stories (
    row INTEGER PRIMARY KEY, id TEXT UNIQUE, source TEXT, place INTEGER, station TEXT, at REAL,
    start REAL, length REAL, topic TEXT COLLATE NOCASE, thread TEXT, subject BLOB, event TEXT
);
CREATE INDEX IF NOT EXISTS by_time ON stories (at, station, topic);
CREATE INDEX IF NOT EXISTS by_thread ON stories (thread);
CREATE INDEX IF NOT EXISTS by_place ON stories (source, place);
CREATE INDEX IF NOT EXISTS by_subject ON stories (at, station, topic, thread, subject);
CREATE INDEX IF NOT EXISTS by_start ON stories (station, start);
CREATE TABLE IF NOT EXISTS said (row INTEGER PRIMARY KEY, plain TEXT, morae TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS keys USING fts5(
    tokens, detail=none, columnsize=0, tokenize=ascii
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_SPELLED, _HEARD, _READ = "s", "h", "r"  # kinds of key: letters; sound, of speech and of writing
_BUSY = 120.0  # seconds to wait for another process that is adding to it
_PAGE = 4096  # rows
_KANJI = re.compile("[一-鿿]")


@dataclass(frozen=True)
class Scope:
    """An empty choice lets everything through. A period leaves out stories of unknown time."""

    stations: Sequence[str] = ()
    topics: Sequence[str] = ()
    since: float | None = None
    until: float | None = None
    thread: str | None = None

    def as_sql(self) -> tuple[str, list[Any]]:
        tests: list[tuple[str, Sequence[Any]]] = [
            (f"{column} IN ({','.join('?' * len(values))})", values)
            for column, values in (("station", self.stations), ("topic", self.topics))
            if values
        ]
        bounds = (("at >= ?", self.since), ("at < ?", self.until), ("thread = ?", self.thread))
        tests += [(test, [value]) for test, value in bounds if value is not None]
        return " AND ".join(test for test, _ in tests) or "1", [v for _, vs in tests for v in vs]


class Entry(NamedTuple):
    event: StoryEvent  # without its text
    at: float | None
    source: str
    place: int  # its row there


class Index:
    def __init__(self, path: Path | None) -> None:
        """Where it cannot be kept at that path, it is temporary."""
        for attempt in (path, path, None) if path else (None,):
            try:
                self._db = _opened(attempt)
                return
            except (sqlite3.Error, OSError) as error:
                if attempt is None:
                    raise
                if tables.is_damage(error) or isinstance(error, sqlite3.DataError):
                    discard(attempt)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def sources(self) -> dict[str, tuple[str, int]]:
        return {name: (stamp, at) for name, stamp, at in self._db.execute("SELECT * FROM sources")}

    def note(self, source: str, stamp: str, position: int) -> None:
        self._db.execute("REPLACE INTO sources VALUES (?,?,?)", (source, stamp, position))

    def remove(self, source: str, before: int | None = None) -> None:
        """All of a source's stories, or those before a place in it."""
        rows = "SELECT row FROM stories WHERE source = ? AND place < ?"
        for table in ("keys", "said", "stories"):
            self._db.execute(
                f"DELETE FROM {table} WHERE rowid IN ({rows})",
                (source, 1 << 62 if before is None else before),
            )
        if before is None:
            self._db.execute("DELETE FROM sources WHERE name = ?", (source,))

    def add(self, story: Story, source: str, place: int, vocabulary: Vocabulary) -> None:
        event, keys = story.event, set[str]()
        passages = [passage_of(unit_of(unit), vocabulary) for unit in story.units]
        for passage in passages:
            spelled, sounded = passage.keys()
            keys.update(
                [_SPELLED + key for key in spelled],
                [(_HEARD if passage.heard else _READ) + key for key in sounded],
            )
        subject = subject_of(passages, vocabulary)
        facts = (
            event.station,
            air_time(event),
            event.start,
            event.end - event.start,
            event.topic,
            event.thread,
        )
        added = self._db.execute(
            "INSERT OR IGNORE INTO stories VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?)",
            (
                event.id,
                source,
                place,
                *facts,
                subject.tobytes(),
                to_json(replace(event, text=None)),
            ),
        )
        if added.rowcount:
            said = ("\n".join(p.plain for p in passages), "\n".join(p.morae for p in passages))
            self._db.execute("INSERT INTO said VALUES (?,?,?)", (added.lastrowid, *said))
            tokens = " ".join(map(_token, keys))
            self._db.execute(
                "INSERT INTO keys (rowid, tokens) VALUES (?,?)", (added.lastrowid, tokens)
            )

    def entries(self, scope: Scope, query: Query | None = None) -> Iterator[Entry]:
        """The latest first. With a query, they are only candidates."""
        where, values = scope.as_sql()
        if query is not None:
            where += f" AND {_as_sql(query.root, values, True)}"
        order = "by_thread" if scope.thread else "by_time"
        return self._entries(f"INDEXED BY {order} WHERE {where} ORDER BY at DESC", values)

    def entry(self, story: str) -> Entry | None:
        return next(self._entries("WHERE id = ?", [story]), None)

    def entry_at(self, station: str, time: float) -> Entry | None:
        where = "WHERE station = ? AND start <= ? ORDER BY start DESC LIMIT 1"
        return next((e for e in self._entries(where, [station, time]) if time < e.event.end), None)

    def nearest(
        self, scope: Scope, subject: NDArray[np.int8], count: int
    ) -> list[tuple[float, Entry]]:
        where, values = scope.as_sql()
        query = f"SELECT row, subject FROM stories INDEXED BY by_subject WHERE {where}"
        cursor = self._db.execute(query, values)
        best: list[tuple[float, int]] = []
        while page := cursor.fetchmany(_PAGE):
            table = np.frombuffer(b"".join(each for _, each in page), np.int8).reshape(
                len(page), -1
            )
            likeness = table.astype(np.float32) @ subject.astype(np.float32) / 127**2
            best = sorted(
                [
                    *best,
                    *((float(likeness[at]), page[at][0]) for at in np.argsort(-likeness)[:count]),
                ],
                reverse=True,
            )[:count]
        return [
            (score, entry) for score, row in best for entry in self._entries("WHERE row = ?", [row])
        ]

    def names(self, by: str) -> list[str]:
        """The stations, or the topics."""
        assert by in ("station", "topic")
        return [name for (name,) in self._db.execute(f"SELECT DISTINCT {by} FROM stories") if name]

    def airtime(self, scope: Scope, by: str) -> dict[str | None, tuple[float, int]]:
        """Seconds and stories, for each station, topic or thread."""
        assert by in ("station", "topic", "thread")
        where, values = scope.as_sql()
        query = f"SELECT {by}, sum(length), count(*) FROM stories WHERE {where} GROUP BY +{by}"
        return {key: (seconds, count) for key, seconds, count in self._db.execute(query, values)}

    def _entries(self, where: str, values: Sequence[Any]) -> Iterator[Entry]:
        for line, *rest in self._db.execute(
            f"SELECT event, at, source, place FROM stories {where}", values
        ):
            if isinstance(event := tables.parse(line), StoryEvent):
                yield Entry(event, *rest)


def discard(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            Path(f"{path}{suffix}").unlink()


def _opened(path: Path | None) -> sqlite3.Connection:
    if path is not None:
        private.make_file(path)
    db = tables.connect(path or "", timeout=_BUSY, isolation_level=None)
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version not in (0, FORMAT_VERSION):
            raise sqlite3.DataError
        if path and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            raise PermissionError
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        if not version:
            db.executescript(_SCHEMA)
    except BaseException:
        db.close()  # or the next attempt would wait for its lock
        raise
    return db


def _token(key: str) -> str:
    return f"{zlib.crc32(key.encode(errors='replace')) >> 4:x}"


def _as_sql(node: Clause | Keyword, values: list[Any], wanted: bool) -> str:
    """Where a word is `wanted` it may pass too much. Where it is ruled out, too little."""
    if isinstance(node, Keyword):
        return (
            f"({' OR '.join(test for term in node.terms for test in _tests(term, values, wanted))})"
        )
    if node.operator == "NOT":
        return f"NOT {_as_sql(node.parts[0], values, not wanted)}"
    return f"({f' {node.operator} '.join(_as_sql(part, values, wanted) for part in node.parts)})"


def _tests(term: Term, values: list[Any], wanted: bool) -> Iterator[str]:
    def test(kind: str, text: str, holds: str, *needles: str) -> str:
        values.extend((_token(kind + text[:KEY_LENGTH]), *needles))
        return (
            "(+row IN (SELECT rowid FROM keys WHERE keys MATCH '\"' || ? || '\"') "
            f"AND (SELECT {holds} FROM said WHERE said.row = stories.row))"
        )

    yield test(_SPELLED, term.spelling, "instr(plain, ?)", term.spelling)
    if wanted and term.reading:
        yield test(_HEARD, term.reading, "instr(morae, ?)", term.reading[1:])
        # In writing, the sound counts only if the word is partly or wholly in kana.
        in_kana = "".join(chr(ord(kana) - 0x60) for kana in to_kana(term.reading[:2]))
        signs = [""] if term.is_sound else [*_KANJI.findall(term.spelling)[:8], in_kana]
        holds = f"instr(morae, ?) AND ({' OR '.join(['instr(plain, ?)'] * len(signs))})"
        yield test(_READ, term.reading, holds, term.reading[1:], *signs)
