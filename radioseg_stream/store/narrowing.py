"""The stations, topics and period that a question is about, as people give them."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from radioseg_stream.errors import RadiosegError
from radioseg_stream.plumbing.times import EXAMPLE, parse_time
from radioseg_stream.settings import Flag, Validated
from radioseg_stream.store.index import Scope
from radioseg_stream.store.library import Library
from radioseg_stream.topic_names import is_among, refuse_unknown
from radioseg_stream.topics.vocabulary import Vocabulary


class Narrowing(Validated):
    stations: Annotated[tuple[str, ...], Flag("--station")] = Field(
        default=(), description="Only this station."
    )
    topics: Annotated[tuple[str, ...], Flag("--topic")] = Field(
        default=(), description="Only this topic."
    )
    since: Annotated[str | None, Flag("--from")] = Field(
        default=None, description=f"Only what aired from a time, {EXAMPLE}."
    )
    until: Annotated[str | None, Flag("--to")] = Field(
        default=None, description="Only what aired before a time."
    )

    def scope(self, libraries: Sequence[Library], vocabulary: Vocabulary) -> Scope:
        """A choice that can match nothing is refused."""

        def stored(by: str) -> set[str]:
            return {name for each in libraries for name in each.index.names(by)}

        topics = stored("topic") | set(vocabulary.topics) if self.topics else set()
        refuse_unknown(self.topics, topics)
        for station in set(self.stations) - (stored("station") if self.stations else set()):
            known = ", ".join(sorted(stored("station"))[:20])
            raise RadiosegError(f"no station {station} has stories; there are {known}")
        since, until = (
            parse_time(text).timestamp() if text else None for text in (self.since, self.until)
        )
        return Scope(self.stations, [t for t in topics if is_among(t, self.topics)], since, until)
