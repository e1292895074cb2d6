"""The data of each view of stored stories. It asks the same code as the commands."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from radioseg_stream.console.now import open_moment
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import AlertEvent
from radioseg_stream.japanese.matching import Hit
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.outputs.clips import write_clips
from radioseg_stream.outputs.digest import make_digest
from radioseg_stream.outputs.pages import line_data, story_data
from radioseg_stream.outputs.transcripts import as_text
from radioseg_stream.settings import InputOptions
from radioseg_stream.store import search
from radioseg_stream.store.clips import MARGIN, known_clip
from radioseg_stream.store.index import Entry, Scope
from radioseg_stream.store.library import Library
from radioseg_stream.store.narrowing import Narrowing
from radioseg_stream.store.results import Story
from radioseg_stream.topics.spotting import hits_in, words_of
from radioseg_stream.topics.vocabulary import Vocabulary

Asked = Mapping[str, str]

_PAGE, _MOST_IN_A_DAY, _MOST_IN_A_THREAD, _THREADS = 20, 10_000, 500, 30
_STALE = {True: 0.5, False: 5.0}  # seconds between looks for new stories, in a journal or not


class NotFoundError(RadiosegError):
    pass


class Views:
    """Each method blocks, and is to be called inside `turn`."""

    def __init__(self, library: Library, vocabulary: Vocabulary) -> None:
        self._library, self._vocabulary = library, vocabulary
        self._lock, self._updated = threading.Lock(), float("-inf")

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._lock:
            if time.monotonic() - self._updated > _STALE[self._library.is_journal]:
                self._library.update()
                self._updated = time.monotonic()
            yield

    def about(self, _: Asked) -> object:
        latest = next((entry.at for entry in self._library.index.entries(Scope())), None)
        names = {f"{by}s": sorted(self._library.index.names(by)) for by in ("station", "topic")}
        return {"latest": latest, **names}

    def day(self, asked: Asked) -> object:
        entries = islice(self._library.index.entries(self._scope(asked)), _MOST_IN_A_DAY)
        return [
            [e.id, e.station, at, e.start, e.end - e.start, e.topic, e.headline]
            for e, at, *_ in entries
        ]

    def search(self, asked: Asked) -> object:
        text, scope, libraries = asked.get("q", ""), self._scope(asked), [self._library]
        if asked.get("subject"):
            found = search.by_subject(libraries, text, scope, _PAGE)
        else:
            query = parse_query(text, self._vocabulary.reader)
            found = search.by_words(libraries, query, scope, self._vocabulary)
        skipped = int(_number(asked.get("page", "0"), 500)) * _PAGE
        page = list(islice(found, skipped, skipped + _PAGE + 1))
        stories = [self._told(each.entry, each.story, each.hits) for each in page[:_PAGE]]
        return {"stories": stories, "more": len(page) > _PAGE}

    def thread(self, asked: Asked) -> object:
        entries = self._library.index.entries(Scope(thread=asked.get("id", "")))
        stories = [story_data(entry.event) for entry in islice(entries, _MOST_IN_A_THREAD)]
        if not stories:
            raise NotFoundError("there is no such thread; it may have expired")
        return stories[::-1]

    def digest(self, asked: Asked) -> object:
        scope, libraries = self._scope(asked), [self._library]
        queries = [parse_query(asked["q"], self._vocabulary.reader)] if asked.get("q") else []
        return asdict(make_digest(libraries, scope, queries, self._vocabulary, _THREADS))

    def story(self, asked: Asked) -> object:
        entry = self._entry(asked)
        story, hits = self._library.story(entry), None
        if asked.get("q"):
            query = parse_query(asked["q"], self._vocabulary.reader)
            hits = hits_in(query, story.units, self._vocabulary)
        return self._told(entry, story, hits or ())

    def moment(self, asked: Asked) -> object:
        station, moment = asked.get("station", ""), _number(asked.get("time", ""), 1e12)
        if entry := self._library.index.entry_at(station, moment):
            return {"story": entry.event.id}
        if not self._library.is_journal:
            raise NotFoundError("no story holds that moment")
        return open_moment(self._library.table(), station, moment, self._vocabulary)

    def text(self, asked: Asked) -> str:
        story = self._library.story(self._entry(asked))
        return "".join(as_text([story], lambda unit: words_of(unit, self._vocabulary)))

    def story_audio(self, asked: Asked) -> Path:
        entry = self._entry(asked)
        if path := self._clip(entry) or self._library.recording(entry):
            return path
        raise NotFoundError("its audio is not kept")

    def alert_audio(self, asked: Asked) -> Path:
        row = int(_number(asked["id"], 1e18))
        alert = self._library.table().event(row) if self._library.is_journal else None
        if isinstance(alert, AlertEvent) and (path := known_clip(alert.clip)):
            return path
        raise NotFoundError("its audio is not kept")

    def clip(self, asked: Asked, folder: Path) -> Path:
        """It takes its own turn, because cutting a recording is slow."""
        with self.turn():
            entry, audio = self._entry(asked), self.story_audio(asked)
        if self._library.is_journal:
            return audio
        write_clips(audio, InputOptions(), [(entry.event, folder / "clip.mp3")], False)
        return folder / "clip.mp3"

    def _clip(self, entry: Entry) -> Path | None:
        return known_clip(entry.event.clip) if self._library.is_journal else None

    def _entry(self, asked: Asked) -> Entry:
        if entry := self._library.index.entry(asked.get("id", "")):
            return entry
        raise NotFoundError("there is no such story; it may have expired")

    def _scope(self, asked: Asked) -> Scope:
        choices = {f"{by}s": [asked[by]] for by in ("station", "topic") if asked.get(by)}
        narrowing = Narrowing.parse(
            {"since": asked.get("from"), "until": asked.get("to"), **choices}
        )
        return narrowing.scope([self._library], self._vocabulary)

    def _told(self, entry: Entry, story: Story, hits: Sequence[Sequence[Hit]]) -> dict[str, Any]:
        lines = [
            line_data(unit, words_of(unit, self._vocabulary), found or ())
            for unit, found in zip_longest(story.units, hits)
        ]
        offset = None
        if self._clip(entry):
            offset = -max(0, entry.event.start - MARGIN)
        elif self._library.recording(entry):
            offset = 0
        return story_data(entry.event, story.units) | {"lines": lines, "offset": offset}


def _number(text: str, most: float) -> float:
    try:
        if 0 <= float(text) <= most:
            return float(text)
    except ValueError:
        pass
    raise RadiosegError(f"expected a number from 0 to {most:g}")
