"""The journal on disk: its lock, its database and its reserve, and how they are made again."""

import shutil
import sqlite3
import uuid
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from radioseg_stream.errors import RadiosegError
from radioseg_stream.plumbing.logs import log
from radioseg_stream.store import beside, messages, migrations, private, retention, tables
from radioseg_stream.store.reserve import Reserve

_COMPANIONS = ("", "-wal", "-shm")
_WAL_LIMIT = 16 << 20  # bytes that SQLite's log keeps between uses


class JournalFile:
    def __init__(self, path: Path | None) -> None:
        self._path = path and path.resolve()
        self.reserve: Reserve | None = None
        self._lock: FileLock | None = None
        self._claim()
        if self._path and self.reserve and self.reserve.mark()[0] and _is_blanked(self._path):
            kept = self._set_aside(self._path)
            log.error("the journal cannot be read at all; starting a new one", old_file=str(kept))
        self._open()

    def close(self) -> None:
        self.db.close()
        self._release()

    def identity(self) -> tuple[str, int]:
        """The journal's name, and its last number."""
        try:
            stream, last_seq = self.db.execute("SELECT stream, last_seq FROM journal").fetchone()
        except sqlite3.DatabaseError as error:
            if not (tables.is_damage(error) and self.reserve and self.reserve.mark()[0]):
                raise
            stream, last_seq = self.reserve.mark()
            self.rebuild(stream, last_seq)
        return stream, last_seq

    def extend(self, audio: Path | None, words: Path | None) -> None:
        """Add the tables that it lacks. Say where its audio is or has been, and its word list."""
        db = self.db
        db.executescript(f"{tables.EVENTS} {retention.TABLE}; {messages.TABLE}")
        now, listed = (
            beside.ways_to(path.resolve(), self._path) if path and self._path else []
            for path in (audio, words)
        )
        with db:
            tables.note_places(db, "audio", tables.places(db, "audio") + now)
            tables.note_places(db, "words", listed)

    def is_in_place(self) -> bool:
        return self._inodes() == self._opened

    def rebuild(self, stream: str, last_seq: int) -> Path | None:
        """From the open database, even if it is deleted. Returns where the old one is kept."""
        path = self._path
        assert path is not None
        if path.exists() and self._inodes()[0] != self._opened[0]:
            raise RadiosegError("another file has taken the journal's place")
        if not all(Path(f"{path}{suffix}").exists() for suffix in (".lock", ".seq")):
            self._release()
            self._claim()
        scratch = Path(f"{path}.part")
        scratch.unlink(missing_ok=True)
        if path.exists() and shutil.disk_usage(path).free < 2 * path.stat().st_size:
            raise RadiosegError("the journal is damaged, and the disk has no room to mend it")
        private.make_file(scratch)
        try:
            with closing(tables.connect(scratch)) as new:
                _create(new, stream, last_seq)
                with new:
                    rows = tables.readable_rows(self.db, 0, last_seq)
                    new.executemany("INSERT OR IGNORE INTO events VALUES (?,?,?,?,?)", rows)
                    with suppress(sqlite3.DatabaseError):
                        ages = self.db.execute("SELECT * FROM uptime")
                        new.executemany("INSERT INTO uptime VALUES (?,?)", ages)
                    with suppress(sqlite3.DatabaseError):
                        messages.write(new, self.db.execute("SELECT * FROM messages"))
            self.db.close()
            try:
                kept = self._set_aside(path)
                scratch.replace(path)
            finally:
                self._open()
        finally:
            scratch.unlink(missing_ok=True)
        return kept

    def _claim(self) -> None:
        if self._path is None:
            return
        private.make_folder(self._path.parent)
        self._lock = FileLock(f"{self._path}.lock", mode=0o600, thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise RadiosegError(f"another daemon is using the journal {self._path}") from None
        self.reserve = Reserve(Path(f"{self._path}.seq"))
        migrations.drop_old_caches(self._path)

    def _release(self) -> None:
        if self.reserve:
            self.reserve.close()
        if self._lock:
            self._lock.release()
        self.reserve = self._lock = None

    def _open(self) -> None:
        if self._path:
            private.make_file(self._path)
            for suffix in _COMPANIONS:
                private.protect(Path(f"{self._path}{suffix}"))
        self.db = db = tables.connect(self._path or ":memory:")
        if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            _create(db, uuid.uuid4().hex, 0)
        tables.check_format(db, self._path)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute(f"PRAGMA journal_size_limit = {_WAL_LIMIT}")
        db.execute("SELECT count(*) FROM sqlite_master")  # opens the log
        self._opened = self._inodes()

    def _inodes(self) -> list[int | None]:
        inodes: list[int | None] = []
        for suffix in ("", "-wal") if self._path else ():
            try:
                inodes.append(Path(f"{self._path}{suffix}").stat().st_ino)
            except OSError:
                inodes.append(None)
        return inodes

    def _set_aside(self, path: Path) -> Path | None:
        kept = Path(f"{path}.damaged-{uuid.uuid4().hex[:8]}")
        for suffix in _COMPANIONS:
            with suppress(FileNotFoundError):
                Path(f"{path}{suffix}").rename(f"{kept}{suffix}")
        return kept if kept.exists() else None


def _create(db: sqlite3.Connection, stream: str, last_seq: int) -> None:
    db.executescript(
        f"BEGIN; {tables.EVENTS} {retention.TABLE};"
        "CREATE TABLE journal (stream TEXT NOT NULL, last_seq INTEGER NOT NULL);"
        f"PRAGMA application_id = {tables.APPLICATION_ID};"
        f"PRAGMA user_version = {tables.FORMAT_VERSION};"
    )
    db.execute("INSERT INTO journal VALUES (?, ?)", (stream, last_seq))
    db.commit()


def _is_blanked(path: Path) -> bool:
    """Whether the page that says what the file is, and where its tables are, has been zeroed."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(100) == bytes(100)
    return False
