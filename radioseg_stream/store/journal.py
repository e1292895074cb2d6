"""The SQLite journal: every event, numbered, before it is published."""

import sqlite3
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.events import DeadAirEvent, Event, SegmentEvent, StoryEvent, to_json
from radioseg_stream.plumbing.logs import log
from radioseg_stream.store import messages, retention, tables
from radioseg_stream.store.journal_file import JournalFile
from radioseg_stream.store.messages import Key, Message

T = TypeVar("T")

_MAX_UNWRITTEN = 20_000
_LATELY = 86400.0  # seconds for which a message that failed is remembered


def wall_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


class Journal:
    """Blocking, and for one thread at a time. Without a path it lives in memory.

    When the disk refuses a write, events are still numbered and served from memory, and are
    written once it has room. A file that is damaged or deleted is made again from what can be read.
    """

    def __init__(
        self, path: Path | None, audio: Path | None = None, words: Path | None = None
    ) -> None:
        self.error: str | None = None
        self._audio, self.words = audio, words
        self._unwritten: deque[tables.Row] = deque(maxlen=_MAX_UNWRITTEN)
        self._closed: dict[str, int] = {}  # by type and station: the last event that closed one
        self._counted_to = time.monotonic()
        self._waiting: dict[Key, Message] = {}
        self._unwritten_rows: dict[Key, Message] = {}
        self._mirrored: list[Message] | None = None  # what the reserve holds of those two
        try:
            self._file = JournalFile(path)
            self.stream, self.last_seq = self._file.identity()
            if (reserve := self._file.reserve) and reserve.mark()[0] == self.stream:
                self._unwritten += [tuple(r) for r in reserve.events() if r[0] > self.last_seq]
                self._closed = reserve.closed()
                self.last_seq = max(self.last_seq, reserve.mark()[1])
            elif reserve:
                with suppress(OSError):
                    reserve.write_events([])
                    reserve.write_mark(self.stream, self.last_seq, {}, sync=True)
            self._first_seq = self.last_seq  # of this run
            self.messages = self._recall_messages()  # as they stood when it was opened
        except (OSError, sqlite3.Error) as error:
            raise RadiosegError(f"cannot open the journal {path}: {reason(error)}") from error
        self.append([])

    def close(self) -> None:
        """Raises if events that were published can be kept nowhere."""
        self.append([])
        with closing(self._file):
            if self._unwritten and self._file.reserve:
                span = f"events {self._unwritten[0][0]} to {self._unwritten[-1][0]}"
                try:
                    self._file.reserve.write_events(list(self._unwritten))
                except OSError:
                    raise RadiosegError(f"{span} are lost to the journal: {self.error}") from None
                log.warning(f"{span} are set aside until the next start", error=self.error)

    def append(self, events: Sequence[Event], notes: Sequence[Message] = ()) -> list[Event]:
        """Number the events, and store them with those rows. If storing fails, `error` says why."""
        now = time.time()
        sent = wall_time(now)
        stamped = [
            replace(event, seq=seq, wall_time=sent, stream=self.stream)
            for seq, event in enumerate(events, self.last_seq + 1)
        ]
        self.last_seq += len(stamped)
        for event in stamped:
            if (
                isinstance(event, StoryEvent | SegmentEvent | DeadAirEvent)
                and event.end is not None
            ):
                self._closed[f"{event.type}/{event.station}"] = event.seq
        rows: list[tables.Row] = [(e.seq, now, e.station, e.type, to_json(e)) for e in stamped]
        for note in notes:
            self._hold(note._replace(seq=self.last_seq))
        try:
            if not self._file.is_in_place():
                self._rebuild("it was deleted or moved")
            if rows or self._unwritten or self._unwritten_rows:
                self._mended(lambda db: self._insert(db, rows))
        except (sqlite3.Error, OSError, RadiosegError) as error:
            self.error = reason(error)
            self._unwritten.extend(rows)
        else:
            self.error = None
            self._unwritten.clear()
            self._unwritten_rows.clear()
        self._mirror()
        if stamped and self._file.reserve:
            try:
                mark = (self.stream, self.last_seq, self._closed)
                self._file.reserve.write_mark(
                    *mark, sync=self.error is not None
                )  # else the journal has synced
            except OSError:
                self.error = self.error and f"{self.error}, and numbers may repeat after a crash"
        return stamped

    def after(self, seq: int, limit: int) -> list[tuple[int, str]]:
        """The number and JSON of the next events that are still kept."""
        last = self._unwritten[0][0] - 1 if self._unwritten else self.last_seq
        kept = tables.readable_rows(self._file.db, seq, last)
        rows = chain(kept, (row for row in self._unwritten if row[0] > seq))
        return [(row[0], row[4]) for row in islice(rows, limit)]

    def expire(self, seconds: float) -> bool:
        """Delete some of the events that are older than this. True if there may be more."""
        now = time.monotonic()
        try:
            ran = now - self._counted_to
            self._mended(lambda db: self._file.extend(self._audio, self.words))
            more = self._mended(
                lambda db: retention.expire(db, ran, seconds, self._first_seq, self.last_seq)
            )
            self._mended(messages.expire)
        except (sqlite3.Error, OSError, RadiosegError):
            return False  # a full disk, which `append` reports
        self._counted_to = now
        return more

    def stations(self) -> list[str]:
        return sorted({*self._read(tables.stations), *(row[2] for row in self._unwritten)})

    def latest(self, station: str, kind: str, count: int = 1, after: int = 0) -> list[Event]:
        """A station's last events of one type, oldest first."""
        written = self._read(
            lambda db: list(islice(tables.latest(db, station, kind, after=after), count))
        )
        held = (r[4] for r in self._unwritten if r[0] > after and r[2:4] == (station, kind))
        return [*reversed(written), *filter(None, map(tables.parse, held))][-count:]

    def last_closed(self, station: str, kind: str) -> int:
        """The number of the last event that ended a story or dead air, even if it was not kept."""
        return self._closed.get(f"{kind}/{station}", 0)

    def _recall_messages(self) -> list[Message]:
        spare = (
            [Message(*row) for row in self._file.reserve.messages()] if self._file.reserve else []
        )
        since, numbers = time.time() - _LATELY, [row.number for row in spare]
        rows = {r.key: r for r in self._read(lambda db: messages.of_interest(db, since, numbers))}
        for row in spare:
            if rows.get(row.key, row).state == "waiting" or row.key not in rows:
                rows[row.key] = row
                self._hold(row)
        self._waiting = {key: row for key, row in rows.items() if row.state == "waiting"}
        return list(rows.values())

    def _hold(self, row: Message) -> None:
        self._unwritten_rows[row.key] = self._waiting[row.key] = row
        if row.state != "waiting":
            del self._waiting[row.key]

    def _mirror(self) -> None:
        rows = list((self._waiting | self._unwritten_rows).values())
        if self._file.reserve and rows != self._mirrored:
            try:
                self._file.reserve.write_messages(rows, sync=self.error is not None)
                self._mirrored = rows
            except OSError:
                self.error = self.error and f"{self.error}, and a crash would lose messages"

    def _insert(self, db: sqlite3.Connection, rows: list[tables.Row]) -> None:
        with db:
            if self._unwritten_rows:
                messages.write(db, self._unwritten_rows.values())
            db.executemany(
                "INSERT OR IGNORE INTO events VALUES (?,?,?,?,?)", chain(self._unwritten, rows)
            )
            db.execute("UPDATE journal SET last_seq = ?", (self.last_seq,))

    def _read(self, query: Callable[[sqlite3.Connection], list[T]]) -> list[T]:
        try:
            return self._mended(query)
        except (sqlite3.Error, OSError) as error:  # damaged, with no room to mend it
            log.error("cannot read the journal", error=reason(error))
            return []

    def _mended(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return work(self._file.db)
        except sqlite3.DatabaseError as error:
            if not tables.is_damage(error):
                raise
        self._rebuild("it is damaged")
        return work(self._file.db)

    def _rebuild(self, why: str) -> None:
        kept = self._file.rebuild(self.stream, self.last_seq)
        self._unwritten_rows, self._mirrored = self._waiting | self._unwritten_rows, None
        log.warning(
            f"the journal was made again from what could be read: {why}",
            old_file=kept and str(kept),
        )
