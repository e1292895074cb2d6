"""One journal, results folder or file of saved events, and the index that follows it."""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, unquote_to_bytes

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, PieceEvent, StoryEvent
from radioseg_stream.formats.saved_events import readable_events, results_under
from radioseg_stream.plumbing.folders import visible
from radioseg_stream.store import beside, migrations, tables
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.index import Entry, Index, Source, discard
from radioseg_stream.store.pieces import Note, Piece, piece_at, walk
from radioseg_stream.store.receipts import is_cut_short, recording_of
from radioseg_stream.store.tape import Part, Tape
from radioseg_stream.threads.memory import Threads
from radioseg_stream.topics.vocabulary import Vocabulary

T = TypeVar("T")

_STEP = 200  # entries that are added in one transaction
_OPEN_FILES = 8
_RESTS = 10  # times as long as it takes to list a folder, before it is listed again


class Library:
    """For one thread at a time. `vocabulary` is the built-in one, whatever made the events.

    An index that is damaged is made again, and one that cannot be kept is made in passing.
    """

    def __init__(
        self, path: Path, vocabulary: Vocabulary, progress: Callable[[int], None] = lambda n: None
    ) -> None:
        if not path.exists():
            raise RadiosegError(f"there is no journal, results folder or file of events at {path}")
        if path.is_dir() and not results_under(path):
            journals = [file for file in visible(path) if tables.is_journal(file)]
            if len(journals) != 1:
                raise RadiosegError(
                    f"{path} holds no results of replay --out, nor just one journal"
                )
            (path,) = journals
        self.path, self.vocabulary, self._progress = path, vocabulary, progress
        self.is_journal = tables.is_journal(path)
        kept = beside.index(path) if self.is_journal else path / ".radioseg-index"
        self._index_path = kept if self.is_journal or path.is_dir() else None
        self._index: Index | None = None
        self._inode: int | None = None
        self._rest: Index | None = None  # of a journal: what the index lacks, or is still on air
        self._seen: object = None  # what the source was like at the last update
        self._next_look = 0.0
        self._tables: dict[str, EventTable] = {}  # the latest used comes last

    def close(self) -> None:
        self._drop_indexes()
        self._drop_tables()

    def update(self) -> None:
        """Bring the index in line with the events."""
        self._mended(lambda: None, update=True)

    def ask(self, question: Callable[[Index], list[T]]) -> list[list[T]]:
        """The answer of each of its indexes."""
        return self._mended(lambda: [question(index) for index in self._indexes()])

    def problems(self) -> list[str]:
        found = self.ask(lambda index: [s.problem for s in index.sources().values() if s.problem])
        is_damaged = self.is_journal and self.table().is_damaged
        return found[0] + [f"{self.path} is damaged; only what could be read is used"] * is_damaged

    def table(self, source: str = "") -> EventTable:
        source = "" if self.is_journal else source
        if (table := self._tables.pop(source, None)) is None:
            table = EventTable.of_journal(self.path) if self.is_journal else self._read(source)[0]
        return self._kept(source, table)

    def piece(self, entry: Entry) -> Piece:
        """Its units are read at once."""
        assert isinstance(entry.event, PieceEvent)
        units = piece_at(self.table(entry.source), entry.event, entry.place).units
        return Piece(entry.event, entry.place, lambda: units)

    def recording(self, entry: Entry) -> Path | None:
        """The audio that a result was made from, if it can be found."""
        return None if self.is_journal else recording_of(self._file(entry.source))

    def has_audio(self, entry: Entry) -> bool:
        """For that result; or for anything at all, if it is a journal."""
        if not self.is_journal:
            return self.recording(entry) is not None
        folders = beside.audio(self.path, self.table().places("audio"))
        return any(next(folder.glob("*"), None) for folder in folders)

    def tape(self, station: str, *events: Event) -> Tape:
        """With the clips that an earlier release kept of these events."""
        if not self.is_journal:
            return tape_of([], station, "", *events)
        table = self.table()
        return tape_of(
            beside.audio(self.path, table.places("audio")), station, table.origin, *events
        )

    def _mended(self, work: Callable[[], T], update: bool = False) -> T:
        for remedy in ("again", "in passing", None):
            try:
                if update or self._index is None:
                    self._follow()
                return work()
            except (sqlite3.Error, OSError) as error:
                self._drop_indexes()
                if self._index_path is None or remedy is None:
                    raise RadiosegError(f"cannot make an index of {self.path}: {error}") from error
                if remedy == "again" and tables.is_damage(error):
                    discard(self._index_path)
                else:
                    self._index_path = None
        raise AssertionError

    def _follow(self) -> None:
        if self._index is not None and self._inode != _inode(self._index_path):
            self._drop_indexes()  # someone has deleted it, or made it again
        if self._index is None:
            self._index, self._inode = Index(self._index_path), _inode(self._index_path)
        (self._follow_journal if self.is_journal else self._follow_files)(self._index)

    def _indexes(self) -> list[Index]:
        assert self._index is not None
        if self.is_journal and self._rest is None:
            rest, table, known = Index(), self.table(), self._index.sources()
            with rest.writing():
                for name in table.inputs():
                    for row, item in walk(table, name, known.get(name, Source()).position, True):
                        self._add(rest, item, name, row)
            self._rest = rest
        return [self._index, *filter(None, [self._rest])]

    def _follow_journal(self, index: Index) -> None:
        self._drop_tables()  # it may have been made again
        table = self.table()
        first, last = table.span()
        if (seen := (first, last, self._stamp(last))) == self._seen:
            return
        if self._rest is not None:
            self._rest.close()
        self._rest = None
        try:
            for name, known in index.sources().items():
                # A journal that was restored from a backup has other events under those numbers.
                is_ours = known.stamp == self._stamp(known.position)
                if not is_ours or (index.oldest(name) or first) < first:
                    with index.writing():
                        index.remove(name, first if is_ours else None)
            for name in table.inputs():
                while self._step(index, table, name):
                    pass
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
        self._seen = seen

    def _stamp(self, row: int) -> str:
        return f"{self.table().origin}/{self.table().sent(row)}"

    def _step(self, index: Index, table: EventTable, name: str) -> int:
        """File some more of a station. Returns how many."""

        def position() -> int:
            return index.sources().get(name, Source()).position

        if next(table.in_order(name, position()), None) is None:
            return 0
        with index.writing():
            items, count, reached = list[Piece | Note](), 0, position()
            for row, item in walk(table, name, reached):
                items.append(item)
                if row is not None:
                    for each in items:
                        self._add(index, each, name, row)
                    items, count, reached = [], count + len(items), row
                    if count >= _STEP:
                        break
            index.note(name, Source(self._stamp(reached), reached))
        self._progress(count)
        return count

    def _follow_files(self, index: Index) -> None:
        if (began := time.monotonic()) < self._next_look:
            return
        stamps = {}
        for file in results_under(self.path) if self.path.is_dir() else [self.path]:
            with suppress(FileNotFoundError):
                status, name = file.stat(), quote(os.fsencode(file.relative_to(self.path)))
                stamps[name] = f"{status.st_size}/{status.st_mtime_ns}"
        known, cost = index.sources(), time.monotonic() - began
        if stamps != self._seen:
            self._drop_tables()
        stale = {name for name, each in known.items() if stamps.get(name) != each.stamp}
        if stale:  # a copy may have to stand in for what goes
            stale |= {name for name, each in known.items() if each.has_copies}
            with index.writing():
                for source in stale:
                    index.remove(source)
        for source in (name for name in stamps if name in stale or name not in known):
            table, problem = self._read(source)
            items = (
                item for name in self._kept(source, table).inputs() for item in walk(table, name)
            )
            with index.writing():
                index.remove(source)  # which another process may have filed meanwhile
                added = [self._add(index, item, source, row) for row, item in items]
                index.note(source, Source(stamps[source], 0, problem, not all(added)))
            self._progress(len(added))
        self._seen, self._next_look = stamps, began + _RESTS * cost

    def _add(self, index: Index, item: Piece | Note, source: str, row: int | None) -> bool:
        """A story that was saved without a thread gets one here."""
        story = item.event if isinstance(item, Piece) and item.place.row else None
        if isinstance(item, Piece) and isinstance(story, StoryEvent) and story.thread is None:
            item = replace(item, event=self._threads.add(story, item.units))
        return index.add(item, source, row or 0, self.vocabulary)

    def _read(self, source: str) -> tuple[EventTable, str | None]:
        table, problems = EventTable.temporary(), list[RadiosegError]()
        table.add(readable_events(self._file(source), problems.append))
        if problems and not self.path.is_dir() and not table.inputs():
            raise problems[0]
        if is_cut_short(file := self._file(source)):
            return table, f"{file} is cut short; to mend it, run its replay again with --overwrite"
        return table, next((f"{each}; the rest is used" for each in problems), None)

    def _kept(self, source: str, table: EventTable) -> EventTable:
        self._tables[source] = table
        for old in list(islice(self._tables, max(0, len(self._tables) - _OPEN_FILES))):
            self._tables.pop(old).close()
        return table

    def _file(self, source: str) -> Path:
        return self.path / os.fsdecode(unquote_to_bytes(source))

    def _drop_indexes(self) -> None:
        for index in filter(None, (self._index, self._rest)):
            index.close()
        self._index = self._rest = self._seen = None
        self._next_look = 0.0

    def _drop_tables(self) -> None:
        while self._tables:
            self._tables.popitem()[1].close()

    @cached_property
    def _threads(self) -> Threads:
        return Threads(self.vocabulary)


def tape_of(folders: list[Path], station: str, stream: str, *events: Event) -> Tape:
    clips = filter(None, (migrations.clip_of(event, folders) for event in events))
    return Tape(folders, station, stream, [Part(*clip) for clip in clips])


def _inode(path: Path | None) -> int | None:
    return path.stat().st_ino if path and path.exists() else None
