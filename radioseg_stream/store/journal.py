"""The SQLite journal: every event, numbered, before it is published."""

import sqlite3
import struct
import time
import uuid
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.events import Event, to_json
from radioseg_stream.store import tables

_MAX_UNWRITTEN = 20_000
_EXPIRE_STEP = 5000
_MARK = struct.Struct("<32sQ")

_Row = tuple[int, float, str, str, str]


def wall_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


class Journal:
    """Blocking, and for one thread at a time. Without a path it lives in memory.

    When the disk refuses a write, events are still numbered and served from memory, and are
    written once it has room. Their highest number goes into a small file that was allocated
    beforehand, so that even a crash in that state never makes a number be used twice.
    """

    def __init__(self, path: Path | None) -> None:
        self.error: str | None = None
        self._unwritten: deque[_Row] = deque(maxlen=_MAX_UNWRITTEN)
        self._lock = FileLock(f"{path.resolve()}.lock", thread_local=False) if path else None
        self._mark: BinaryIO | None = None
        try:
            if path and self._lock:
                path.parent.mkdir(parents=True, exist_ok=True)
                self._lock.acquire(blocking=False)
            self._db = sqlite3.connect(path or ":memory:", check_same_thread=False)
            self._prepare(path)
        except Timeout:
            raise RadiosegError(f"another daemon is using the journal {path}") from None
        except (OSError, sqlite3.Error) as error:
            raise RadiosegError(f"cannot open the journal {path}: {reason(error)}") from error

    def _prepare(self, path: Path | None) -> None:
        db = self._db
        if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            db.executescript(
                f"BEGIN; CREATE TABLE journal (stream TEXT NOT NULL, last_seq INTEGER NOT NULL);"
                f" INSERT INTO journal VALUES ('{uuid.uuid4().hex}', 0);"
                f"PRAGMA application_id = {tables.APPLICATION_ID};"
                f"PRAGMA user_version = {tables.FORMAT_VERSION}; COMMIT;"
            )
        tables.check_format(db, path)
        db.executescript(tables.EVENTS)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA journal_size_limit = 16777216")
        self.stream: str
        self.last_seq: int
        self.stream, self.last_seq = db.execute("SELECT stream, last_seq FROM journal").fetchone()
        if path:
            marker = Path(f"{path.resolve()}.seq")
            marker.touch()
            self._mark = marker.open("r+b", buffering=0)
            stream, seq = _MARK.unpack(self._mark.read(_MARK.size).ljust(_MARK.size, b"\0"))
            if stream == self.stream.encode():
                self.last_seq = max(self.last_seq, seq)
            self._write_mark()

    def close(self) -> None:
        self.append([])
        self._db.close()
        if self._mark and self._lock:
            self._mark.close()
            self._lock.release()

    def append(self, events: Sequence[Event]) -> list[Event]:
        """Number and store the events. If storing fails, `error` says why."""
        now = time.time()
        stamped = [
            replace(event, seq=seq, wall_time=wall_time(now))
            for seq, event in enumerate(events, self.last_seq + 1)
        ]
        self.last_seq += len(stamped)
        rows = [(e.seq, now, e.station, e.type, to_json(e)) for e in stamped]
        if not rows and not self._unwritten:
            return []
        try:
            with self._db:
                for part in (self._unwritten, rows):
                    self._db.executemany("INSERT OR IGNORE INTO events VALUES (?,?,?,?,?)", part)
                self._db.execute("UPDATE journal SET last_seq = ?", (self.last_seq,))
        except sqlite3.Error as error:
            self.error = str(error)
            self._unwritten.extend(rows)
            try:
                self._write_mark()
            except OSError:
                self.error += ", and event numbers may repeat after a crash"
        else:
            self.error = None
            self._unwritten.clear()
        return stamped

    def _write_mark(self) -> None:
        if self._mark:
            self._mark.seek(0)
            self._mark.write(_MARK.pack(self.stream.encode(), self.last_seq))

    def after(self, seq: int, limit: int) -> list[tuple[int, str]]:
        """The JSON of the next events that are still kept."""
        query = "SELECT seq, json FROM events WHERE seq > ? ORDER BY seq LIMIT ?"
        found = self._db.execute(query, (seq, limit)).fetchall()
        return (found + [(row[0], row[4]) for row in self._unwritten if row[0] > seq][:limit])[
            :limit
        ]

    def expire(self, before: float) -> bool:
        """Delete some of the oldest events, if sent before that time. True if there may be more."""
        oldest = "SELECT seq FROM events ORDER BY seq LIMIT ?"
        try:
            with self._db:
                query = f"DELETE FROM events WHERE seq IN ({oldest}) AND sent < ?"
                return self._db.execute(query, (_EXPIRE_STEP, before)).rowcount == _EXPIRE_STEP
        except sqlite3.Error:
            return False  # a full disk, which `append` reports

    def stations(self) -> list[str]:
        return tables.stations(self._db)

    def latest(self, station: str, kind: str, count: int = 1, after: int = 0) -> list[Event]:
        """A station's last events of one type, oldest first."""
        return list(islice(tables.latest(self._db, station, kind, after=after), count))[::-1]
