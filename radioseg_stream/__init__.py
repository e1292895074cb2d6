"""Finds where each story starts in Japanese radio news, live, and what it is about.

    async for event in radioseg_stream.replay("news.mp3"):
        if isinstance(event, radioseg_stream.StoryEvent):
            print(event.topic, event.headline)

Only the names exported here are public.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import (
    AlertEvent,
    BoundaryEvent,
    ConnectionEvent,
    DeadAirEvent,
    Event,
    GapEvent,
    HeartbeatEvent,
    MissedEvent,
    SegmentEvent,
    StoryEvent,
    UnitEvent,
    to_json,
)

if TYPE_CHECKING:
    from radioseg_stream.pipeline.engine import Engine
    from radioseg_stream.pipeline.replay import replay
    from radioseg_stream.recognition.protocol import Recogniser, Transcript
    from radioseg_stream.settings import Settings
    from radioseg_stream.store.archive import Archive, Listing
    from radioseg_stream.store.mentions import Hit
    from radioseg_stream.transport.client import subscribe

__all__ = [
    "AlertEvent",
    "Archive",
    "BoundaryEvent",
    "ConnectionEvent",
    "DeadAirEvent",
    "Engine",
    "Event",
    "GapEvent",
    "HeartbeatEvent",
    "Hit",
    "Listing",
    "MissedEvent",
    "RadiosegError",
    "Recogniser",
    "SegmentEvent",
    "Settings",
    "StoryEvent",
    "Transcript",
    "UnitEvent",
    "replay",
    "subscribe",
    "to_json",
]

# Dependencies that would report their use read these when they are imported.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_XET_TELEMETRY_ENABLED="0"
)

# Loaded on first use, so that a subscriber pays for nothing else.
_HOMES = {
    "Archive": "store.archive",
    "Listing": "store.archive",
    "Hit": "store.mentions",
    "Engine": "pipeline.engine",
    "Recogniser": "recognition.protocol",
    "Transcript": "recognition.protocol",
    "Settings": "settings",
    "replay": "pipeline.replay",
    "subscribe": "transport.client",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
