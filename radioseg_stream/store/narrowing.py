"""The stations, kinds, topics and period that a question is about, as people give them."""

from collections.abc import Callable, Collection
from datetime import date
from typing import Annotated, Any

from pydantic import Field, field_validator

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import KINDS, Kind
from radioseg_stream.plumbing.times import EXAMPLE, parse_time
from radioseg_stream.settings import Flag, Validated
from radioseg_stream.store.index import Facet, Scope
from radioseg_stream.topic_names import is_among, refuse_unknown
from radioseg_stream.wording import code_of

Kinds = Annotated[
    tuple[Kind, ...], Flag("--kind"), Field(description=f"Only this kind: {', '.join(KINDS)}.")
]

_NAMED = 20  # in a message


class Narrowing(Validated):
    stations: Annotated[tuple[str, ...], Flag("--station")] = Field(
        default=(), description="Only this station, or recording."
    )
    kinds: Kinds = ()
    topics: Annotated[tuple[str, ...], Flag("--topic")] = Field(
        default=(), description="Only this topic."
    )
    programmes: Annotated[tuple[str, ...], Flag("--programme")] = Field(
        default=(), description="Only this programme of a timetable."
    )
    thread: str | None = Field(default=None, description="Only this thread.")
    since: Annotated[str | None, Flag("--from")] = Field(
        default=None, description=f"Only what aired from a time, {EXAMPLE}."
    )
    until: Annotated[str | None, Flag("--to")] = Field(
        default=None, description="Only what aired before a time."
    )

    @field_validator("since", "until", mode="before")
    @classmethod
    def _as_text(cls, time: object) -> object:
        return time.isoformat() if isinstance(time, date) else time

    @field_validator("stations", "kinds", "topics", "programmes", mode="before")
    @classmethod
    def _one_or_more(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    def filters(self) -> Any:
        """As an Archive takes them."""
        return self.model_dump(include=set(Narrowing.model_fields))

    def scope(self, names: Callable[[Facet], list[str]], topics: Collection[str]) -> Scope:
        """`names` gives those that are stored. A choice that can match nothing is refused."""
        known = {*names("topic"), *topics} if self.topics else set()
        asked = [each if is_among(each, known) else code_of(each) for each in self.topics]
        refuse_unknown(asked, known)
        if self.stations:
            _refuse("station", {*self.stations} - {*names("input")}, names("station"))
        if self.programmes:
            _refuse("programme", self.programmes, names("programme"))
        since, until = (
            parse_time(text).timestamp() if text else None for text in (self.since, self.until)
        )
        if since is not None and until is not None and until <= since:
            raise RadiosegError("a period must end after it begins")
        chosen = [topic for topic in known if is_among(topic, asked)]
        kinds = self.kinds or KINDS
        return Scope(kinds, self.stations, chosen, self.programmes, self.thread, since, until)


def _refuse(what: str, asked: Collection[str], known: list[str]) -> None:
    for name in sorted({*asked} - {*known}):
        others = ", ".join(known[:_NAMED]) or "none"
        raise RadiosegError(f"no {what} {name} has been heard; there are {others}")
