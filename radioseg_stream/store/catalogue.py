"""Several libraries, asked as one. Any thread may ask, and no answer holds a lock."""

import heapq
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import Literal, NamedTuple, TypeVar

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import PieceEvent
from radioseg_stream.japanese.query import LONGEST, Query, has_denial, parse_query
from radioseg_stream.plumbing.times import moment_of
from radioseg_stream.store.corrections import corrected, widened
from radioseg_stream.store.index import Entry, Facet, Index, Key, Scope
from radioseg_stream.store.library import Library
from radioseg_stream.store.mentions import Hit, hits_of
from radioseg_stream.store.pieces import Piece
from radioseg_stream.store.tape import BEFORE_ALERT, Tape
from radioseg_stream.topics.encoder import direction, shipped_encoder
from radioseg_stream.topics.spotting import hits_in, passage_of, words_of
from radioseg_stream.topics.subjects import evidence_of, subject_of
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Unit

T = TypeVar("T")

_FIRST_PAGE, _LARGEST_PAGE = 128, 4096  # entries
_LEAST_LIKENESS = 0.15  # a cosine; unrelated pieces lie below it
_CANDIDATES, _REREAD = 300, 20  # pieces beyond those asked for: from the index, and for the encoder
_OPENING = 3  # units that the encoder reads of each
_ENCODER = 0.5  # the weight of its cosine. Alone it ranks worse than the light model, and both best
_NAMED = 3  # recordings in a note


class Held(NamedTuple):
    library: Library
    entry: Entry


class Catalogue:
    """`vocabulary` has the user's own words."""

    def __init__(self, libraries: Sequence[Library], vocabulary: Vocabulary) -> None:
        self.libraries, self.vocabulary = libraries, vocabulary
        self.lock = threading.RLock()  # to be held by whoever uses a library directly

    def update(self) -> None:
        with self.lock:
            for library in self.libraries:
                library.update()

    def close(self) -> None:
        with self.lock:
            for library in self.libraries:
                library.close()

    def entries(
        self, scope: Scope, query: Query | None = None, before: Key | None = None
    ) -> Iterator[Held]:
        """The latest first, and each once. With a query, they are only candidates."""
        size, query = _FIRST_PAGE, query and widened(query, self.vocabulary.listed)
        while True:
            pages = self._ask(lambda index: index.page(scope, query, before, size))  # noqa: B023
            held = ([Held(library, entry) for entry in page] for library, page in pages)
            # Past the end of a full page, that index may have more that come first.
            before = max((page[-1].key for _, page in pages if len(page) == size), default=None)
            merged = heapq.merge(*held, key=lambda each: each.entry.key, reverse=True)
            for key, alike in groupby(merged, lambda each: each.entry.key):
                if before is None or key >= before:
                    yield next(alike)
            if before is None:
                return
            size = min(4 * size, _LARGEST_PAGE)

    def hits(self, held: Held, query: Query, scope: Scope) -> list[Hit]:
        """Of those in its piece, the ones that were said in the period."""
        piece = self.piece(held)
        found = hits_in(query, piece.units, self.vocabulary, held.entry.likely)
        hits = hits_of(piece, found, self.vocabulary) if found else []
        if scope.must_begin or (scope.since is None and scope.until is None):
            return hits
        since, until = scope.since or -math.inf, scope.until or math.inf
        return [h for h in hits if (at := moment_of(h.aired)) and since <= at.timestamp() < until]

    def similar(self, text: str, scope: Scope, count: int) -> list[Held]:
        """The nearest in subject first, whether or not they have those words. NOT rules out.

        The index has the light model's vectors. The encoder then reads how the best ones begin.
        """
        if not 0 < len(text.strip()) <= LONGEST:
            raise RadiosegError(f"a subject is 1 to {LONGEST:,} characters")
        query = parse_query(text, self.vocabulary.reader) if has_denial(text) else None
        text = " ".join(word.name for word in query.wanted) if query else text
        built_in, encoder = self.libraries[0].vocabulary, shipped_encoder()
        subject = subject_of(evidence_of(passage_of(Unit(0, 0, text=text), built_in), built_in))
        answers = self._ask(lambda index: index.nearest(scope, subject, count + _CANDIDATES))
        ranked = {e.key: (like, Held(own, e)) for own, each in answers for like, e in each}
        best = sorted((e for e in ranked.values() if e[0] >= _LEAST_LIKENESS), key=lambda e: -e[0])
        pieces = ((likeness, held, self.piece(held)) for likeness, held in best)
        allowed = (each for each in pieces if not query or self._allows(query, each[2]))
        gist, scored = direction(encoder.read(text).vector), []
        for likeness, held, piece in islice(allowed, count + _REREAD):
            opening = "".join(words_of(unit, self.vocabulary) for unit in piece.units[:_OPENING])
            scored.append(
                (likeness + _ENCODER * gist @ direction(encoder.read(opening).vector), held)
            )
        return [held for _, held in sorted(scored, key=lambda each: -each[0])[:count]]

    def _allows(self, query: Query, piece: Piece) -> bool:
        return query.holds(
            lambda word: (
                word in query.wanted
                or hits_in(Query("", word), piece.units, self.vocabulary) is not None
            )
        )

    def named(self, name: str) -> Held | None:
        return next(iter(self._held(lambda index: index.entry(name))), None)

    def between(self, name: str, start: float, end: float, kinds: Sequence[str] = ()) -> list[Held]:
        """Those that reach into this time of an input."""
        return self._held(lambda index: index.between(name, start, end, kinds))

    def tape(self, library: Library, name: str, start: float, end: float) -> Tape:
        events = [each.entry.event for each in self.between(name, start - 1, end + BEFORE_ALERT)]
        with self.lock:
            return library.tape(name, *events)

    def piece(self, held: Held) -> Piece:
        with self.lock:
            return corrected(held.library.piece(held.entry), self.vocabulary.listed)

    def event(self, held: Held) -> PieceEvent:
        """A piece's, without its text. Its units are read only if they must be."""
        event = held.entry.event
        assert isinstance(event, PieceEvent)
        piece = Piece(event, held.entry.place, lambda: self.piece(held).units)
        return corrected(piece, self.vocabulary.listed).event

    def names(self, facet: Facet) -> list[str]:
        return sorted({n for _, names in self._ask(lambda i: i.names(facet)) for n in names})

    def airtime(
        self, scope: Scope, by: Literal["station", "topic", "thread"]
    ) -> list[tuple[str | None, float, int]]:
        """Seconds and pieces. A name may come more than once."""
        scope = replace(scope, must_begin=True)
        return [row for _, rows in self._ask(lambda i: i.airtime(scope, by)) for row in rows]

    def reach(self, scope: Scope) -> tuple[float | None, float | None]:
        """The air times between which its pieces lie."""
        times = [t for _, ends in self._ask(lambda i: i.reach(scope)) for end in ends for t in end]
        return min(times, default=None), max(times, default=None)

    def notes(self, scope: Scope) -> list[str]:
        """What an answer leaves out."""
        with self.lock:
            notes = [problem for library in self.libraries for problem in library.problems()]
        if scope.since is None and scope.until is None:
            return notes
        if names := sorted({n for _, each in self._ask(lambda i: i.undated(scope)) for n in each}):
            more = f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
            undated = ", ".join(names[:_NAMED]) + more
            notes.append(f"the period leaves out recordings with no air time: {undated}")
        return notes

    def _held(self, question: Callable[[Index], list[Entry]]) -> list[Held]:
        return [Held(library, entry) for library, each in self._ask(question) for entry in each]

    def _ask(self, question: Callable[[Index], list[T]]) -> list[tuple[Library, list[T]]]:
        with self.lock:
            return [(each, answer) for each in self.libraries for answer in each.ask(question)]
