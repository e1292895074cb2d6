"""The choice of stories that go into the outputs."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import UnitEvent
from radioseg_stream.japanese.morae import UnknownSymbolError, from_phonemes, parse_phonemes
from radioseg_stream.settings import Flag, Settings, Validated
from radioseg_stream.store.results import Results, Story
from radioseg_stream.units import Unit

if TYPE_CHECKING:
    from radioseg_stream.topics.vocabulary import Vocabulary


class Choice(Validated):
    mentions: tuple[str, ...] = Field(
        default=(), description="Keep only stories in which this word is said."
    )
    topics: Annotated[tuple[str, ...], Flag("--topic")] = Field(
        default=(), description="Keep only this topic."
    )

    def __bool__(self) -> bool:
        return bool(self.mentions or self.topics)


class Selection:
    """The topic model is read only if a word must be looked for or spelled."""

    def __init__(self, choice: Choice, settings: Settings) -> None:
        self.choice, self._settings = choice, settings

    def apply(self, results: Results) -> None:
        if self.choice:
            results.keep(self._wants)

    def spell(self, unit: UnitEvent) -> str:
        vocabulary = self._vocabulary
        topic = unit.topic if unit.topic in vocabulary.topics else None
        return vocabulary.speller.spell(from_phonemes(_phonemes(unit)), topic)

    def _wants(self, story: Story) -> bool:
        if self.choice.topics and story.event.topic not in self.choice.topics:
            return False
        if not self.choice.mentions:
            return True
        from radioseg_stream.stories.watch import WatchList
        from radioseg_stream.topics.scorer import score

        watch = WatchList(self._vocabulary)
        units = (Unit(u.start, u.end, _phonemes(u), u.text) for u in story.units)
        return any(watch.find(score(unit, self._vocabulary)) for unit in units)

    @cached_property
    def _vocabulary(self) -> "Vocabulary":
        from radioseg_stream.topics.vocabulary import load_vocabulary

        return load_vocabulary(self._settings.model, self._settings.words, self.choice.mentions)


def _phonemes(unit: UnitEvent) -> tuple[str, ...]:
    try:
        return tuple(parse_phonemes(unit.phonemes))
    except UnknownSymbolError as error:
        raise RadiosegError(f"event {unit.seq}: {error}") from error
