"""The choice of stories and segments that go into the outputs."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated

from pydantic import Field

from radioseg_stream.events import KINDS, UnitEvent
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.settings import Flag, Settings, Validated
from radioseg_stream.store.corrections import corrected
from radioseg_stream.store.mentions import Hit, hits_of
from radioseg_stream.store.narrowing import Kinds
from radioseg_stream.store.pieces import Piece
from radioseg_stream.store.results import Results
from radioseg_stream.topic_names import is_among, refuse_unknown
from radioseg_stream.topics.spotting import hits_in, words_of
from radioseg_stream.topics.vocabulary import Vocabulary, load_vocabulary


class Choice(Validated):
    mentions: tuple[str, ...] = Field(
        default=(), description="Keep only what matches this word or query."
    )
    kinds: Kinds = ()
    topics: Annotated[tuple[str, ...], Flag("--topic")] = Field(
        default=(), description="Keep only this topic."
    )

    def __bool__(self) -> bool:
        return bool(self.mentions or self.kinds or self.topics)


class Selection:
    """The topic model is read only if a word must be looked for or spelled."""

    def __init__(
        self, choice: Choice, settings: Settings, vocabulary: Vocabulary | None = None
    ) -> None:
        self.choice, self._settings = choice, settings
        if vocabulary is not None:
            self.vocabulary = vocabulary
        self._queries = [parse_query(text, self.vocabulary.reader) for text in choice.mentions]

    def check_topics(self, stored: Iterable[str] = ()) -> None:
        """`stored` are the topics of events that may have come from another model."""
        if self.choice.topics:
            refuse_unknown(self.choice.topics, list(stored) or self.vocabulary.topics)

    def apply(self, results: Results) -> None:
        if self._settings.words or self._settings.model:
            read = results.read
            results.read = lambda: (corrected(each, self.vocabulary.listed) for each in read())
        if self.choice:
            judged = ((piece.event.id, self._hits(piece)) for piece in results.pieces())
            results.chosen = {id: hits for id, hits in judged if hits is not None}

    def spell(self, unit: UnitEvent) -> str:
        return unit.text or words_of(unit, self.vocabulary)

    def _hits(self, piece: Piece) -> list[Hit] | None:
        """None if it is not wanted."""
        kinds, topics, event = self.choice.kinds, self.choice.topics, piece.event
        if event.kind not in (kinds or KINDS):
            return None
        if topics and not is_among(getattr(event, "topic", None), topics):
            return None
        if not self._queries:
            return []
        each = filter(None, (hits_in(q, piece.units, self.vocabulary) for q in self._queries))
        found = [sorted(set().union(*hits)) for hits in zip(*each, strict=True)]
        return hits_of(piece, found, self.vocabulary) if found else None

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return load_vocabulary(self._settings.model, self._settings.words)
