"""All the stories of a journal, a results folder or a file of saved events, ready to be asked."""

import sqlite3
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.saved_events import read_events
from radioseg_stream.sources.recordings import AUDIO_SUFFIXES
from radioseg_stream.store import tables
from radioseg_stream.store.index import Entry, Index, discard
from radioseg_stream.store.receipts import Receipt
from radioseg_stream.store.results import EventTable, Story, air_time, results_under
from radioseg_stream.threads.memory import Threads
from radioseg_stream.topics.vocabulary import Vocabulary

_STEP = 100  # stories that are added in one transaction
_JOURNAL = ""  # its name as a source


class Library:
    """For one thread at a time. `vocabulary` is the built-in one, whatever made the events."""

    def __init__(self, path: Path, vocabulary: Vocabulary) -> None:
        if not path.exists():
            raise RadiosegError(f"there is no journal, results folder or file of events at {path}")
        self.path, self.vocabulary = path, vocabulary
        self.is_journal = tables.is_journal(path)
        kept = Path(f"{path.resolve()}.index") if self.is_journal else path / ".radioseg-index"
        self._index_path = kept if self.is_journal or path.is_dir() else None
        self.index = Index(self._index_path)
        self._open: tuple[str, EventTable] | None = None  # the source that was last read

    def close(self) -> None:
        self.index.close()
        self._forget()

    def update(self, progress: Callable[[int], None] = lambda stories: None) -> None:
        """Bring the index in line with the events."""
        self._forget()  # a journal may have been made again
        for last_try in (False, True):
            try:
                return (
                    self._follow_journal(progress)
                    if self.is_journal
                    else self._follow_files(progress)
                )
            except sqlite3.Error as error:
                if last_try or not (tables.is_damage(error) and self._index_path):
                    raise RadiosegError(f"cannot keep the index of {self.path}: {error}") from error
                self.index.close()
                discard(self._index_path)
                self.index = Index(self._index_path)
        return None

    def table(self, source: str = _JOURNAL) -> EventTable:
        if self._open is None or self._open[0] != source:
            self._forget()
            table = EventTable.of_journal(self.path) if self.is_journal else EventTable.temporary()
            if not self.is_journal:
                table.add(read_events(self._file(source)))
            self._open = source, table
        return self._open[1]

    def story(self, entry: Entry) -> Story:
        """Its units are read at once. If they have expired meanwhile, it has none."""
        stored = self.table(entry.source).story(entry.place)
        units = stored.units if stored else []
        return Story(entry.event, lambda: units)

    def recording(self, entry: Entry) -> Path | None:
        """The audio that a result was made from, if it is still there."""
        receipt = None if self.is_journal else Receipt.of(self._file(entry.source))
        audio = Path(receipt.source) if receipt else Path()
        is_audio = audio.suffix.lower() in AUDIO_SUFFIXES and audio.is_file()
        return (
            audio
            if receipt and is_audio and receipt.stamp.startswith(f"{audio.stat().st_size}/")
            else None
        )

    def _file(self, source: str) -> Path:
        return self.path / source if self.path.is_dir() else self.path

    def _forget(self) -> None:
        if self._open is not None:
            self._open[1].close()
        self._open = None

    def _follow_journal(self, progress: Callable[[int], None]) -> None:
        table, index = self.table(), self.index
        first, last = table.span()
        if index.sources().get(_JOURNAL, (table.origin, 0))[0] != table.origin:
            with index.writing():
                index.remove(_JOURNAL)
        while True:
            with index.writing():
                index.remove(_JOURNAL, before=first or 1 << 62)
                rows = table.story_rows(index.sources().get(_JOURNAL, ("", 0))[1], _STEP)
                for row in rows:
                    self._add(table.story(row), _JOURNAL, row)
                if rows:
                    index.note(_JOURNAL, table.origin, rows[-1])
            progress(len(rows))
            if len(rows) < _STEP or rows[-1] >= last:
                return

    def _follow_files(self, progress: Callable[[int], None]) -> None:
        files = results_under(self.path) if self.path.is_dir() else [self.path]
        stamps = {
            str(file.relative_to(self.path)): f"{file.stat().st_size}/{file.stat().st_mtime_ns}"
            for file in files
        }
        known = self.index.sources()
        for source in known.keys() - stamps.keys():
            with self.index.writing():
                self.index.remove(source)
        for source, stamp in stamps.items():
            if known.get(source, ("", 0))[0] != stamp:
                table = self.table(source)
                rows = table.story_rows(0, 1 << 30)
                with self.index.writing():
                    self.index.remove(source)
                    for row in rows:
                        self._add(table.story(row), source, row)
                    self.index.note(source, stamp, 0)
                progress(len(rows))

    def _add(self, story: Story | None, source: str, row: int) -> None:
        """A story of release 0.1 gets its air time and its thread here."""
        if story is None:
            return
        event = story.event
        if not event.aired and (at := air_time(event)) is not None:
            event = replace(
                event, aired=datetime.fromtimestamp(at).astimezone().isoformat(timespec="seconds")
            )
        if event.thread is None:
            event = self._threads.add(event, story.units)
        self.index.add(Story(event, lambda: story.units), source, row, self.vocabulary)

    @cached_property
    def _threads(self) -> Threads:
        return Threads(self.vocabulary)
