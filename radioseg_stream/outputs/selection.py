"""The choice of stories that go into the outputs."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from radioseg_stream.events import UnitEvent
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.settings import Flag, Settings, Validated
from radioseg_stream.store.results import Results, Story
from radioseg_stream.topic_names import is_among, refuse_unknown

if TYPE_CHECKING:
    from radioseg_stream.topics.vocabulary import Vocabulary


class Choice(Validated):
    mentions: tuple[str, ...] = Field(
        default=(), description="Keep only stories that match this word or query."
    )
    topics: Annotated[tuple[str, ...], Flag("--topic")] = Field(
        default=(), description="Keep only this topic."
    )

    def __bool__(self) -> bool:
        return bool(self.mentions or self.topics)


class Selection:
    """The topic model is read only if a word must be looked for or spelled."""

    def __init__(
        self, choice: Choice, settings: Settings, vocabulary: "Vocabulary | None" = None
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
        if self.choice:
            results.keep(self._wants)

    def spell(self, unit: UnitEvent) -> str:
        from radioseg_stream.topics.spotting import words_of

        return unit.text or words_of(unit, self.vocabulary)

    def _wants(self, story: Story) -> bool:
        if self.choice.topics and not is_among(story.event.topic, self.choice.topics):
            return False
        if not self._queries:
            return True
        from radioseg_stream.topics.spotting import hits_in

        return any(
            hits_in(query, story.units, self.vocabulary) is not None for query in self._queries
        )

    @cached_property
    def vocabulary(self) -> "Vocabulary":
        from radioseg_stream.topics.vocabulary import load_vocabulary

        return load_vocabulary(self._settings.model, self._settings.words)
