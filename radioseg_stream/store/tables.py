"""The SQLite tables that hold events, and the queries that their writer and readers share."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, NotAnEventError, from_json
from radioseg_stream.plumbing.times import moment_of

FORMAT_VERSION = 1
APPLICATION_ID = 0x52534547  # "RSEG"

EVENTS = """
CREATE TABLE IF NOT EXISTS events (
    seq INTEGER PRIMARY KEY, sent REAL NOT NULL, station TEXT NOT NULL, type TEXT NOT NULL,
    json TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_kind ON events (station, type, seq);
CREATE INDEX IF NOT EXISTS events_by_time ON events (station, type, sent) WHERE type <> 'unit';
"""
_LAST = (1 << 63) - 1
_ONE_ROW = "SELECT *, json_valid(json) FROM events WHERE seq = ?"
_PAGE = 500  # rows
_PATIENT_FAILURES = 5000  # in a row, after which the search for a readable row takes longer steps

Kept = Literal["audio", "words"]  # what a daemon keeps elsewhere
Row = tuple[int, float, str, str, str]


def is_journal(path: Path) -> bool:
    """SQLite is asked. Closing it as a plain file would cancel this process's locks on it."""
    try:
        if not path.is_file():
            return False
        with closing(connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as db:
            return bool(db.execute("PRAGMA schema_version").fetchone()[0])
    except (OSError, sqlite3.Error) as error:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_CORRUPT


def check_format(db: sqlite3.Connection, path: Path | None) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise RadiosegError(f"{path} is a database, but not a radioseg journal")
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
        raise RadiosegError(f"{path} has journal format {version}, newer than this release reads")


def connect(path: Path | str, **options: Any) -> sqlite3.Connection:
    db: sqlite3.Connection = sqlite3.connect(path, check_same_thread=False, **options)
    db.text_factory = lambda data: data.decode(errors="replace")  # a damaged row may hold anything
    return db


def open_for_reading(path: Path) -> sqlite3.Connection:
    """It is safe while the daemon runs."""
    real, query = path.resolve(), "mode=ro"
    locked_out = not os.access(real.parent, os.W_OK) and not Path(f"{real}-shm").exists()
    if locked_out:  # SQLite could not make the file by which readers and a writer agree
        query += "&vfs=unix-none" if Path(f"{real}-wal").exists() else "&immutable=1"
    try:
        db = connect(f"{real.as_uri()}?{query}", uri=True)
        if locked_out:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
        check_format(db, path)
    except sqlite3.Error as error:
        raise RadiosegError(f"cannot read the journal {path}: {error}") from error
    return db


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def parse(line: str) -> Event | None:
    """None for a damaged row too."""
    try:
        return from_json(line)
    except NotAnEventError:
        return None


def readable_rows(db: sqlite3.Connection, after: int, last: int) -> Iterator[Row]:
    """The rows after a number, up to `last`, passing over any that are damaged."""
    query = "SELECT *, json_valid(json) FROM events WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
    failures = 0
    while after < last:
        try:  # near damage a row at a time, since a query that fails gives nothing
            if failures:
                rows = db.execute(_ONE_ROW, (after + 1,)).fetchall()
            else:
                rows = db.execute(query, (after, last, _PAGE)).fetchall()
                if not rows:
                    return
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            after += failures and 1 + failures // _PATIENT_FAILURES
            failures += 1
            continue
        yield from (row[:5] for row in rows if row[5] and row[0] > after)
        after = max(after + 1, rows[-1][0]) if rows else after + 1
        failures = 0


def stations(db: sqlite3.Connection) -> list[str]:
    """By one step in the index for each, where DISTINCT would read all of it."""
    names: list[str] = []
    name = db.execute("SELECT min(station) FROM events").fetchone()[0]
    while name is not None:
        names.append(name)
        name = db.execute("SELECT min(station) FROM events WHERE station > ?", (name,)).fetchone()[
            0
        ]
    return names


def latest(
    db: sqlite3.Connection, station: str, kind: str, *, after: int = 0, before: int = _LAST
) -> Iterator[Event]:
    """A station's events of one type, newest first."""
    query = (
        "SELECT json FROM events WHERE station = ? AND type = ? AND seq > ? AND seq < ? "
        "ORDER BY seq DESC"
    )
    rows = db.execute(query, (station, kind, after, before))
    return (event for (line,) in rows if (event := parse(line)) and event.type == kind)


def sent_at(event: Event) -> float:
    moment = moment_of(event.wall_time)
    return moment.timestamp() if moment else time.time()


def places(db: sqlite3.Connection, of: Kept) -> list[str]:
    """Paths, perhaps from the journal's folder."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'places'").fetchone():
        return []
    query = "SELECT path FROM places WHERE what = ? ORDER BY rowid"
    return [path for (path,) in db.execute(query, (of,))]


def note_places(db: sqlite3.Connection, of: Kept, paths: Iterable[str]) -> None:
    db.execute("CREATE TABLE IF NOT EXISTS places (what TEXT, path TEXT)")
    if (paths := list(dict.fromkeys(paths))) != places(db, of):
        db.execute("DELETE FROM places WHERE what = ?", (of,))
        db.executemany("INSERT INTO places VALUES (?,?)", ((of, path) for path in paths))
