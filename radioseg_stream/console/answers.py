"""What each address of the API is asked, and what it answers. The console shows nothing else."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import Annotated, Generic, TypeVar
from zoneinfo import ZoneInfo

from pydantic import Field

from radioseg_stream.console.now import Heard, Now, now
from radioseg_stream.errors import NotFoundError, RadiosegError
from radioseg_stream.events import AlertEvent, GapEvent, HeartbeatEvent, PieceEvent
from radioseg_stream.japanese.query import Clause, Query
from radioseg_stream.outputs.digest import By, Digest, make_digest
from radioseg_stream.outputs.lines import Line, line_of, reasons_for
from radioseg_stream.outputs.transcripts import as_text
from radioseg_stream.plumbing.times import parse_time
from radioseg_stream.settings import Flag, Validated
from radioseg_stream.store.archive import Archive, Listing
from radioseg_stream.store.catalogue import Held
from radioseg_stream.store.clips import Range, save_range
from radioseg_stream.store.mentions import Hit
from radioseg_stream.store.moments import neighbours, piece_near
from radioseg_stream.store.narrowing import Narrowing
from radioseg_stream.store.pieces import Timed, aired_at
from radioseg_stream.store.tape import MARGIN, WORTH_TELLING, clip_range
from radioseg_stream.topics.spotting import hits_in, words_of

T = TypeVar("T")
Pulse = Callable[[], HeartbeatEvent | None]

_LOOKS = 4  # at the end of the journal in a second, however many pages are open
_LATEST = 20  # pieces, or queries, that are looked at
_LONGEST_AUDIO = 3 * 3600  # seconds


class Nothing(Validated):
    pass


class Chosen(Narrowing):
    limit: int = Field(default=50, ge=1, le=10_000, description="At most so many.")


class Paged(Chosen):
    after: str | None = Field(default=None, description="The `next` of the page before.")


class Sought(Paged):
    q: str = Field(description="A query.")


class Alike(Chosen):
    q: str = Field(description="A few words, or a passage.")


class Listed(Paged):
    text: bool = Field(default=True, description="Whether to give their text.")
    audio: bool = Field(default=False, description="Whether to fill in `audio`.")


class Tallied(Chosen):
    q: str | None = Field(default=None, description="A query.")


class Counted(Chosen):
    queries: Annotated[tuple[str, ...], Flag("--q")] = Field(
        default=(), max_length=20, description="Count this query's mentions."
    )
    by: By | None = Field(default=None, description="Count them by day or by week.")
    tz: ZoneInfo | None = Field(default=None, description="The days' zone, if not the server's.")


class Named(Validated):
    id: str


class Marked(Named):
    q: str | None = Field(default=None, description="A query whose words are to be marked.")


class Moment(Validated):
    station: str = Field(description="The station, or the recording.")
    time: float | None = Field(default=None, description="In seconds, as in its events.")
    at: str | None = Field(default=None, description="Or an air time.")
    q: str | None = Field(default=None, description="A query whose words are to be marked.")


@dataclass(frozen=True)
class About:
    stations: list[str]
    topics: list[str]
    programmes: list[str]
    since: str | None  # the air times between which the pieces lie
    until: str | None
    has_audio: bool  # of any station


@dataclass(frozen=True)
class Count:
    sentences: int
    pieces: int
    more: bool  # than the limit let it count


@dataclass(frozen=True)
class Page(Generic[T]):
    """The latest first. `next` is null on the last page. `notes` say what is left out."""

    items: list[T]
    next: str | None
    notes: list[str]


@dataclass(frozen=True)
class Found(Page[T]):
    """`audio` has, by id, the time of its input at which each piece's audio begins, if any."""

    audio: dict[str, float]


@dataclass(frozen=True)
class Told:
    """`audio` is the time of its input at which its audio begins, if that is kept.

    `time` is the moment that was asked for, and `earlier` and `later` are the starts of the pieces
    on either side. The lines are marked with the query's words, or else with the alerts'.
    """

    piece: PieceEvent
    lines: list[Line]
    why: list[str]  # the words that spoke most for its topic
    gaps: list[GapEvent]
    alerts: list[Heard]
    audio: float | None
    time: float | None
    earlier: float | None
    later: float | None


@dataclass(frozen=True)
class File:
    media_type: str | None
    name: str | None
    make: Callable[[Path], Path]  # is given a scratch path, and returns the one to send
    headers: dict[str, str] = field(default_factory=dict)  # once it is made


class Answers:
    """Each method blocks. Its docstring goes into the OpenAPI description."""

    def __init__(self, archive: Archive, pulse: Pulse) -> None:
        self._archive, self._catalogue, self._pulse = archive, archive.catalogue, pulse
        self._now = lru_cache(1)(self._look)

    def about(self, _: Nothing) -> About:
        """What there is to choose from."""
        reach = self._catalogue.reach(scope := self._archive.scope())
        since, until = (t and datetime.fromtimestamp(t).astimezone().isoformat() for t in reach)
        latest = list(islice(self._catalogue.entries(scope), _LATEST))
        with self._catalogue.lock:
            has_audio = any(library.has_audio(entry) for library, entry in latest)
        names, times = self._catalogue.names, (since or None, until or None)
        return About(names("station"), names("topic"), names("programme"), *times, has_audio)

    def search(self, asked: Sought) -> Found[Hit]:
        """The sentences that hold a query's words."""
        page = _page(self._archive.search(asked.q, after=asked.after, **asked.filters()), asked)
        return Found(**vars(page), audio=self._starts([hit.piece for hit in page.items]))

    def near(self, asked: Alike) -> Page[str]:
        """Words that were heard and sound nearly like one of a query's."""
        return Page(self._archive.near(asked.q, **asked.filters())[: asked.limit], None, [])

    def similar(self, asked: Alike) -> Found[PieceEvent]:
        """The stories and segments that are nearest in subject, the nearest first."""
        items = self._archive.similar(asked.q, limit=asked.limit, **asked.filters())
        notes = self._archive.notes(self._archive.scope(**asked.filters()))
        return Found(items, None, notes, self._starts(items))

    def count(self, asked: Tallied) -> Count:
        """Of a query's sentences and their pieces; or without one, of pieces. Up to `limit`."""
        if asked.q:
            ids = (hit.piece.id for hit in self._archive.search(asked.q, **asked.filters()))
        else:
            ids = (piece.id for piece in self._archive.pieces(text=False, **asked.filters()))
        some = list(islice(ids, asked.limit))
        return Count(len(some) * bool(asked.q), len(set(some)), next(ids, None) is not None)

    def pieces(self, asked: Listed) -> Found[PieceEvent]:
        """Stories and segments."""
        found = self._archive.pieces(text=asked.text, after=asked.after, **asked.filters())
        page = _page(found, asked)
        return Found(**vars(page), audio=self._starts(page.items) if asked.audio else {})

    def alerts(self, asked: Paged) -> Page[AlertEvent]:
        """Past alerts."""
        return _page(self._archive.alerts(after=asked.after, **asked.filters()), asked)

    def gaps(self, asked: Paged) -> Page[GapEvent]:
        """Input that was lost or skipped."""
        return _page(self._archive.gaps(after=asked.after, **asked.filters()), asked)

    def digest(self, asked: Counted) -> Digest:
        """Threads by airtime; airtime by topic, station and query; and mentions."""
        counting = (asked.queries, asked.limit, asked.by, asked.tz)
        return make_digest(self._archive, asked.filters(), *counting)

    def piece(self, asked: Marked) -> Told:
        """One story or segment, line by line."""
        self._catalogue.update()
        return self._told(self._archive.held(asked.id), asked.q)

    def moment(self, asked: Moment) -> Told:
        """The story or segment that holds a time, or else the nearest within half an hour."""
        if (asked.time is None) == (asked.at is None):
            raise RadiosegError("give either time or at")
        self._catalogue.update()
        time = parse_time(asked.at).timestamp() if asked.at else asked.time or 0.0
        held, time = piece_near(self._catalogue, asked.station, time, asked.time is None)
        return self._told(held, asked.q, time)

    def now(self, _: Nothing) -> Now:
        """Each station's state and latest words, and the latest alerts. Only of a journal."""
        return self._now(int(time.monotonic() * _LOOKS))

    def transcript(self, asked: Named) -> File:
        """The words of a story or segment."""
        held, vocabulary = self._archive.held(asked.id), self._catalogue.vocabulary
        piece, gaps = self._catalogue.piece(held), self._inside(held, GapEvent)

        def make(path: Path) -> Path:
            text = as_text([piece], gaps, lambda unit: words_of(unit, vocabulary))
            path.write_text("".join(text), encoding="utf-8")
            return path

        return File("text/plain", _name(piece.event.station, piece.event.aired, ".txt"), make)

    def piece_audio(self, asked: Named) -> File:
        """An MP3 of a story or segment; or, of a result, its whole recording."""
        library, entry = self._archive.held(asked.id)
        if recording := library.recording(entry):
            return File(None, None, lambda _: recording)
        start, end = clip_range(entry.event)
        return self._cut(Range(station=entry.event.input, start=start, end=end))

    def audio(self, asked: Range) -> File:
        """An MP3 of any range up to three hours. `Seconds-Not-Kept` says what it lacks."""
        first, last, _ = asked.times()
        if last - first > _LONGEST_AUDIO:
            raise RadiosegError("the range is over the limit of three hours; use radioseg clip")
        self._catalogue.update()
        return self._cut(asked)

    def _cut(self, asked: Range) -> File:
        def make(path: Path) -> Path:
            if (missing := save_range(self._catalogue, asked, path, False)) > WORTH_TELLING:
                headers["Seconds-Not-Kept"] = f"{missing:.0f}"
            return path

        headers: dict[str, str] = {}
        when = asked.since or f"{max(0, asked.start or 0):.0f}"
        if asked.start is not None:
            with suppress(NotFoundError):
                held, _ = piece_near(self._catalogue, asked.station, asked.start + MARGIN, False)
                when = aired_at(held.entry.event, asked.start + MARGIN) or when
        return File("audio/mpeg", _name(asked.station, when, ".mp3"), make, headers)

    def _look(self, _: int) -> Now:
        library = self._catalogue.libraries[0]
        if not library.is_journal:
            raise NotFoundError("only a journal is live")
        return now(library.path, self._catalogue.vocabulary, self._pulse())

    def _told(self, held: Held, text: str | None, time: float | None = None) -> Told:
        piece, vocabulary = self._catalogue.piece(held), self._catalogue.vocabulary
        alerts = [
            Heard(alert, None if self._start(held, alert) is None else clip_range(alert))
            for alert in self._inside(held, AlertEvent)
        ]
        words = list(self._archive.query(text).wanted) if text else []
        for fired in () if text else list({each.alert.word: None for each in alerts})[:_LATEST]:
            with suppress(RadiosegError):  # a rule may have no query
                words += self._archive.query(fired).wanted
        hits = words and hits_in(Query("", Clause("OR", (*words,))), piece.units, vocabulary)
        lines = [
            line_of(unit, words_of(unit, vocabulary), found or ())
            for unit, found in zip_longest(piece.units, hits or ())
        ]
        gaps, start = self._inside(held, GapEvent), self._start(held, piece.event)
        why, beside = reasons_for(piece, vocabulary), neighbours(self._catalogue, held)
        return Told(piece.whole, lines, why, gaps, alerts, start, time, *beside)

    def _inside(self, held: Held, kind: type[T]) -> list[T]:
        event = held.entry.event
        near = self._catalogue.between(event.input, event.start, event.end, ["alert", "gap"])
        return [each.entry.event for each in near if isinstance(each.entry.event, kind)]

    def _starts(self, events: list[PieceEvent]) -> dict[str, float]:
        unique = {event.id: event for event in events}
        starts = {id: self._start(self._archive.held(id), e) for id, e in unique.items()}
        return {id: start for id, start in starts.items() if start is not None}

    def _start(self, held: Held, event: Timed) -> float | None:
        if not held.library.is_journal:
            return 0.0 if held.library.recording(held.entry) else None
        start, end = clip_range(event)
        tape = self._catalogue.tape(held.library, event.input, start, end)
        return tape.spans(start, end)[0][0] if tape.holds(event) else None


def _page(listing: Listing[T], asked: Chosen) -> Page[T]:
    items = list(islice(listing, asked.limit))
    cursor = listing.cursor
    return Page(items, cursor if next(listing, None) else None, listing.notes)


def _name(station: str, when: str | None, suffix: str) -> str:
    return re.sub(r"[^\w-]+", "-", f"{station[:60]}_{(when or '')[:19]}").strip("_") + suffix
