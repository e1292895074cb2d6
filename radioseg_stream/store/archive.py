"""The one way in to what is stored: for Python, the commands and the console."""

import base64
import json
import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Generic, Self, TypedDict, TypeVar, Unpack

from pydantic import TypeAdapter

from radioseg_stream.errors import NotFoundError, RadiosegError
from radioseg_stream.events import AlertEvent, GapEvent, Kind, PieceEvent, UnitEvent
from radioseg_stream.japanese.matching import Term
from radioseg_stream.japanese.morae import near_sounds
from radioseg_stream.japanese.query import Keyword, Query, parse_query
from radioseg_stream.plumbing.files import default_journal
from radioseg_stream.store.catalogue import Catalogue, Held
from radioseg_stream.store.corrections import daemons_words
from radioseg_stream.store.index import Scope
from radioseg_stream.store.library import Library
from radioseg_stream.store.mentions import Hit
from radioseg_stream.store.narrowing import Narrowing
from radioseg_stream.topics.vocabulary import Vocabulary, load_vocabulary

T = TypeVar("T")
AnyPath = str | os.PathLike[str]
Position = tuple[float, str, float, int]  # an air time, input and start; and how many it has given

_TELL_EVERY = 2000  # entries
FEW = 3  # hits, under which what sounds nearly the same is offered
_NEAR_WORDS, _NEAR_PIECES = 5, 50  # that are looked at for that
_LEAST_NEAR = 4  # morae; a shorter word is near too many others


class Filters(TypedDict, total=False):
    """A time without an offset is in this machine's zone."""

    stations: Sequence[str]
    kinds: Sequence[Kind]
    topics: Sequence[str]
    programmes: Sequence[str]
    thread: str | None
    since: str | datetime | None
    until: str | datetime | None


class Listing(Generic[T]):
    """The latest first. Give its `cursor` as `after` to go on from the last that was taken."""

    def __init__(self, items: Iterator[tuple[Position, T]], after: str | None, notes: list[str]):
        self._items, self.cursor = items, after
        self.notes = notes  # on what is left out

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        position, item = next(self._items)
        self.cursor = base64.urlsafe_b64encode(json.dumps(position).encode()).decode().rstrip("=")
        return item


class Archive:
    """Journals, results folders or saved events; by default, the daemon's journal.

    It only reads them, and sees what is added meanwhile. `tell` is given notes for a person.
    """

    def __init__(
        self,
        *sources: AnyPath,
        words: AnyPath | None = None,
        model: AnyPath | None = None,
        tell: Callable[[str], None] = partial(warnings.warn, stacklevel=4),  # noqa: B008
        _loaded: tuple[Vocabulary, Vocabulary] | None = None,  # the built-in one, and the user's
    ) -> None:
        paths = dict.fromkeys(map(Path, sources or [default_journal()]))
        if _loaded is None:
            built_in, words = load_vocabulary(None, None), words or daemons_words(paths, tell)
            own = [Path(path) if path else None for path in (model, words)]
            _loaded = built_in, load_vocabulary(*own) if any(own) else built_in
        libraries = [Library(path, _loaded[0], self._count) for path in paths]
        self.catalogue = Catalogue(libraries, _loaded[1])
        self.tell, self._added = tell, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.catalogue.close()

    def search(
        self, query: str, *, after: str | None = None, **only: Unpack[Filters]
    ) -> Listing[Hit]:
        """The sentences that hold its words, in each story or segment of which it is true."""
        asked, scope = self.query(query), self.scope(**only)
        return self._listing(scope, after, lambda h: self.catalogue.hits(h, asked, scope), asked)

    def near(self, query: str, **only: Unpack[Filters]) -> list[str]:
        """Words of recognised speech that sound nearly like one of the query's, commonest first."""
        scope, found = self.scope(**only), Counter[str]()
        for word in self.query(query).wanted[:_NEAR_WORDS]:
            if len(sound := word.terms[0].reading) >= _LEAST_NEAR:
                terms = tuple(Term("", "", each) for each in near_sounds(sound))
                near = Query("", Keyword("", terms))
                for held in islice(self.catalogue.entries(scope, near), _NEAR_PIECES):
                    hits = self.catalogue.hits(held, near, scope)
                    found.update({hit.sentence[a:b] for hit in hits for a, b, _ in hit.marks})
        return [spelling for spelling, _ in found.most_common(_NEAR_WORDS)]

    def similar(self, text: str, *, limit: int = 20, **only: Unpack[Filters]) -> list[PieceEvent]:
        """The stories and segments that are nearest in subject, whatever their words."""
        self.notes(scope := self.scope(**only))
        found = self.catalogue.similar(text, scope, limit)
        return [self.catalogue.piece(held).whole for held in found]

    def pieces(
        self, *, text: bool = True, after: str | None = None, **only: Unpack[Filters]
    ) -> Listing[PieceEvent]:
        """Stories and segments. They come faster without their `text`."""

        def told(held: Held) -> list[PieceEvent]:
            return [self.catalogue.piece(held).whole if text else self.catalogue.event(held)]

        return self._listing(self.scope(**only), after, told)

    def alerts(self, *, after: str | None = None, **only: Unpack[Filters]) -> Listing[AlertEvent]:
        return self._notes(AlertEvent, after, only)

    def gaps(self, *, after: str | None = None, **only: Unpack[Filters]) -> Listing[GapEvent]:
        return self._notes(GapEvent, after, only)

    def piece(self, id: str) -> PieceEvent:
        return self.catalogue.piece(self.held(id)).whole

    def units(self, id: str) -> list[UnitEvent]:
        """Those of a story or segment."""
        return self.catalogue.piece(self.held(id)).units

    def stations(self) -> list[str]:
        self.catalogue.update()
        return self.catalogue.names("station")

    def clip(
        self,
        out: AnyPath,
        station: str,
        *,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        start: float | None = None,
        end: float | None = None,
        overwrite: bool = False,
    ) -> None:
        """Saves an MP3: between two air times, or from an event's `start` to its `end`."""
        from radioseg_stream.store.clips import Range, save_range, shortfall

        times = {"since": since and str(since), "until": until and str(until)}
        asked = Range.parse({"station": station, "start": start, "end": end} | times)
        self.catalogue.update()
        if note := shortfall(save_range(self.catalogue, asked, Path(out), overwrite)):
            self.tell(note)

    # What follows is for the commands and the console, and is not public.

    def query(self, text: str) -> Query:
        return parse_query(text, self.catalogue.vocabulary.reader)

    def scope(self, **only: Unpack[Filters]) -> Scope:
        narrowing = Narrowing.parse(dict(only))
        self.catalogue.update()
        return narrowing.scope(self.catalogue.names, self.catalogue.vocabulary.topics)

    def notes(self, scope: Scope) -> list[str]:
        for note in (notes := self.catalogue.notes(scope)):
            self.tell(note)
        return notes

    def held(self, id: str) -> Held:
        if (held := self.catalogue.named(id)) is None:
            self.catalogue.update()
            held = self.catalogue.named(id)
        if held is None or not isinstance(held.entry.event, PieceEvent):
            raise NotFoundError("there is no such story or segment; it may have expired")
        return held

    def _notes(self, kind: type[T], after: str | None, only: Filters) -> Listing[T]:
        name = "alert" if kind is AlertEvent else "gap"
        for key in filter(only.get, ("kinds", "programmes", "thread")):
            raise RadiosegError(f"{name}s cannot be chosen by {key}")
        scope = replace(self.scope(**only), kinds=[name])
        return self._listing(
            scope, after, lambda h: [h.entry.event] if isinstance(h.entry.event, kind) else []
        )

    def _listing(
        self,
        scope: Scope,
        after: str | None,
        items_of: Callable[[Held], Iterable[T]],
        query: Query | None = None,
    ) -> Listing[T]:
        reached = _position(after) if after else None

        def items() -> Iterator[tuple[Position, T]]:
            # No id is in a cursor, since a piece that is on air may get another when it closes.
            found = self.catalogue.entries(scope, query, reached and (*reached[:3], "~"))
            for place, alike in groupby(found, lambda held: held.entry.key[:3]):
                for count, item in enumerate((i for held in alike for i in items_of(held)), 1):
                    if not (reached and place == reached[:3] and count <= reached[3]):
                        yield (place[0], place[1], place[2], count), item

        return Listing(items(), after, self.notes(scope))

    def _count(self, entries: int) -> None:
        if (self._added + entries) // _TELL_EVERY > self._added // _TELL_EVERY:
            self.tell(f"indexed {self._added + entries:,} pieces; this happens once")
        self._added += entries


def _position(cursor: str) -> Position:
    try:
        return TypeAdapter(Position).validate_json(base64.urlsafe_b64decode(f"{cursor}=="))
    except ValueError:
        raise RadiosegError("that is not a cursor; give one as it came") from None
