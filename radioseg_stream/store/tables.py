"""The SQLite tables that hold events, and the queries that their writer and readers share."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, from_json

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


def is_journal(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return path.is_file() and file.read(15) == b"SQLite format 3"
    except OSError:
        return False


def check_format(db: sqlite3.Connection, path: Path | None) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise RadiosegError(f"{path} is a database, but not a radioseg journal")
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
        raise RadiosegError(f"{path} has journal format {version}, newer than this release reads")


def open_for_reading(path: Path) -> tuple[sqlite3.Connection, str]:
    """A journal, and its identity."""
    try:
        db = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
        check_format(db, path)
        return db, db.execute("SELECT stream FROM journal").fetchone()[0]
    except sqlite3.Error as error:
        raise RadiosegError(f"cannot read the journal {path}: {error}") from error


def parse(line: str) -> Event | None:
    return from_json(line)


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
    return (event for (line,) in rows if (event := parse(line)))
