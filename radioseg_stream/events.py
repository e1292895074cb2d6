"""The events that radioseg publishes. docs/events.schema.json is generated from these types."""

import json
from dataclasses import dataclass, field
from functools import cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from radioseg_stream.errors import RadiosegError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

VERSION = 1

_OPENING = 30  # characters

SegmentKind = Literal["talk", "advert", "music", "frame"]
Kind = Literal["news", SegmentKind]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, kw_only=True)
class _Envelope:
    type: str
    v: int = VERSION
    station: str = ""
    recording: str | None = None  # replays only: the input's name, unless that is `station`
    seq: int = 0
    wall_time: str | None = None  # live events only: when it was sent, in RFC 3339
    stream: str | None = None  # live events only: the journal that `seq` counts in

    @property
    def input(self) -> str:
        """The recording, or the live station, on whose clock its times are."""
        return self.recording or self.station


@dataclass(frozen=True)
class Voice:
    """What speech sounds like."""

    pitch: float  # Hz
    bed: float  # from 0 to 1: how plainly music lies under it


@dataclass(frozen=True, kw_only=True)
class UnitEvent(_Envelope):
    """Speech between two pauses, sent as soon as it is scored."""

    type: Literal["unit"] = "unit"
    start: float
    end: float
    phonemes: str
    text: str | None = None
    topic: str | None
    scores: dict[str, float]
    words: dict[str, float] = field(default_factory=dict)
    confidence: float | None = None
    recogniser: str | None = None
    voice: Voice | None = None
    programme: str | None = None  # in the station's timetable


@dataclass(frozen=True, kw_only=True)
class BoundaryEvent(_Envelope):
    """A story starts at `time`. Sent once, and never withdrawn."""

    type: Literal["boundary"] = "boundary"
    time: float
    decided_at: float
    from_topic: str | None
    to_topic: str | None
    confidence: float
    story: str = ""  # the id of the story that it opens


@dataclass(frozen=True, kw_only=True)
class _Piece(_Envelope):
    id: str = ""
    start: float
    end: float
    keywords: list[str]
    text: str | None = None
    aired: str | None = None  # when it began on air, in ISO 8601
    programme: str | None = None  # in the station's timetable
    same_audio: str | None = None  # the id of the first airing of the very same recording
    on_air: Literal[True] | None = None  # from an archive only: it has not closed, and may change


@dataclass(frozen=True, kw_only=True)
class StoryEvent(_Piece):
    """A story has closed."""

    type: Literal["story"] = "story"
    topic: str | None
    headline: str
    thread: str | None = None  # the id of the first story about the same event
    relation: Literal["first", "repeat", "update"] | None = None  # to that thread
    new: list[str] | None = None  # in an update, the sentences that the thread had not had
    clip: str | None = None  # in stored events of earlier releases

    @property
    def kind(self) -> Kind:
        return "news"


@dataclass(frozen=True, kw_only=True)
class SegmentEvent(_Piece):
    """A stretch that is not news has closed. Every unit is in one story or one segment."""

    type: Literal["segment"] = "segment"
    kind: SegmentKind

    @property
    def headline(self) -> str:
        return " ".join(self.keywords) or (self.text or "")[:_OPENING]


@dataclass(frozen=True, kw_only=True)
class GapEvent(_Envelope):
    """Input was lost or skipped."""

    type: Literal["gap"] = "gap"
    start: float
    end: float
    reason: str
    aired: str | None = None


@dataclass(frozen=True, kw_only=True)
class AlertEvent(_Envelope):
    """The unit from `start` to `end` has made a watched query true."""

    type: Literal["alert"] = "alert"
    start: float
    end: float
    word: str  # the query
    text: str
    match: Literal["spelling", "sound"] | None = None  # release 0.1 did not say
    rule: str | None = None
    relation: Literal["update"] | None = None  # if `text` is a change to an earlier report
    topic: str | None = None
    aired: str | None = None
    clip: str | None = None  # in stored events of earlier releases


@dataclass(frozen=True, kw_only=True)
class DeadAirEvent(_Envelope):
    """The station has been silent since `start`. Sent again, with `end`, when sound returns."""

    type: Literal["dead_air"] = "dead_air"
    start: float
    end: float | None


@dataclass(frozen=True, kw_only=True)
class StationStatus:
    state: str
    time: float
    lag: float
    error: str | None = None
    last_story: str | None = None
    recogniser: str | None = None
    on_air: str | None = None  # the start of the story that is open
    last_heard: str | None = None  # when sound or words last came, in RFC 3339
    audio_since: str | None = None  # how far back its audio is kept, likewise

    @property
    def is_well(self) -> bool:
        return self.state in ("live", "resting")


@dataclass(frozen=True, kw_only=True)
class HeartbeatEvent(_Envelope):
    """The daemon is alive. It is not journalled, and `seq` repeats that of the last event."""

    type: Literal["heartbeat"] = "heartbeat"
    stream: str = field()
    stations: dict[str, StationStatus]
    journal_error: str | None = None
    topics: list[str] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)  # of addresses, settings and followers
    undelivered: list[str] = field(default_factory=list)  # the latest messages that were given up


@dataclass(frozen=True, kw_only=True)
class MissedEvent(_Envelope):
    """Made by the client: the events from `first` to `seq` can no longer be had."""

    type: Literal["missed"] = "missed"
    endpoint: str
    first: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class ConnectionEvent(_Envelope):
    """Made by the client: a daemon fell silent, came back, has a new journal, and so on."""

    type: Literal["connection"] = "connection"
    endpoint: str
    state: Literal["lost", "restored", "reset", "no_history", "refused"]


Event = (
    UnitEvent
    | BoundaryEvent
    | StoryEvent
    | SegmentEvent
    | GapEvent
    | AlertEvent
    | DeadAirEvent
    | HeartbeatEvent
    | MissedEvent
    | ConnectionEvent
)
PieceEvent = StoryEvent | SegmentEvent
EVENT_TYPES: tuple[str, ...] = tuple(kind.type for kind in get_args(Event))

_LEFT_OUT_IF_NONE = (
    *("wall_time", "stream", "text", "clip", "confidence", "recogniser", "match", "rule"),
    *("aired", "thread", "relation", "new", "voice", "recording", "programme", "on_air"),
)
# json escapes C0 controls, but not those that a terminal or str.splitlines() also acts on.
_CONTROLS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}
_encode = json.JSONEncoder(ensure_ascii=False, default=vars, allow_nan=False).encode


class NotAnEventError(RadiosegError):
    pass


def story_id(origin: str, start: float) -> str:
    """`origin` tells one run of one station, or one recording, from every other."""
    return blake2b(f"{origin}/{start:.3f}".encode(errors="replace"), digest_size=10).hexdigest()


def fields_of(event: object) -> dict[str, Any]:
    """As they are sent."""
    fields = dict(vars(event))
    for optional in _LEFT_OUT_IF_NONE:
        if fields.get(optional, "") is None:
            del fields[optional]
    return fields


def to_json(event: Event, **more: object) -> str:
    line = _encode(fields_of(event) | more)
    return line if line.isprintable() else line.translate(_CONTROLS)


def from_json(line: str | bytes) -> Event | None:
    """Parse an event. Unknown fields are ignored, and an unknown type gives None."""
    from pydantic import ValidationError

    try:
        event = _adapter().validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "union_tag_invalid":
            return None
        where = "".join(f"{part}: " for part in problem["loc"][1:])
        raise NotAnEventError(f"not an event ({where}{problem['msg']})") from None
    if event.v > VERSION:
        raise RadiosegError(f"event format {event.v} is newer than this release; upgrade radioseg")
    return event


def schema() -> dict[str, Any]:
    generated = _adapter().json_schema()
    for name, definition in generated["$defs"].items():
        if name.endswith("Event"):
            definition["required"] = ["type", "v", "station", "seq", *definition["required"]]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **generated}


@cache
def _adapter() -> "TypeAdapter[Event]":
    from pydantic import Field, TypeAdapter

    return TypeAdapter(
        Annotated[Event, Field(discriminator="type")], config={"allow_inf_nan": False}
    )
