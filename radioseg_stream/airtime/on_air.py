"""The story that is open, as far as a stream's events tell."""

from collections import deque

from radioseg_stream.events import BoundaryEvent, Event, StoryEvent, UnitEvent

_KEPT = 64  # units; a boundary is decided within far fewer
_LENGTH = 60  # characters


class OnAir:
    def __init__(self) -> None:
        self._recent: deque[UnitEvent] = deque(maxlen=_KEPT)
        self.opening: str | None = None  # its first words

    def feed(self, event: Event) -> None:
        if isinstance(event, UnitEvent):
            self._recent.append(event)
        elif isinstance(event, StoryEvent):
            self.opening = None
        elif isinstance(event, BoundaryEvent):
            said = (u.text or " ".join(u.words) for u in self._recent if u.start >= event.time)
            self.opening = "".join(said)[:_LENGTH]
