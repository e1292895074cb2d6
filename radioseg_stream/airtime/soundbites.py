"""Speech that could not be made out, at a story's edge, belongs to the story that it is nearer."""

from collections import deque
from dataclasses import replace

from radioseg_stream.events import BoundaryEvent, Event, StoryEvent

_LONGEST = 12.0  # seconds; more may be a song
_NEAR = 2.0  # seconds between it and its story
_REMEMBERED = 128  # more than can pass before a story's start or end is decided


class Soundbites:
    def __init__(self) -> None:
        self._spoke: float | None = None  # when the last unit ended
        self._unclear: tuple[float, float] | None = None  # since then
        self._edges: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED)  # a unit's; the true
        self._start = 0.0  # of the open story

    def unclear(self, start: float, end: float) -> None:
        self._unclear = (self._unclear[0] if self._unclear else start, end)

    def speech(self, start: float, end: float | None) -> None:
        """`end` is None if no more is coming."""
        if self._unclear and self._spoke is not None:
            first, last = self._unclear
            before, after = first - self._spoke, start - last
            # Far more reports end with one than begin with one.
            pause, edge, wider = (
                (after, start, first) if after < before / 2 else (before, self._spoke, last)
            )
            if last - first <= _LONGEST and pause <= _NEAR:
                self._edges.append((round(edge, 3), round(wider, 3)))
        self._spoke, self._unclear = end, None

    def widened(self, event: Event) -> Event:
        if isinstance(event, BoundaryEvent):
            self._start = min(event.time, dict(self._edges).get(event.time, event.time))
            return replace(event, time=self._start)
        if isinstance(event, StoryEvent):
            end = max(event.end, dict(self._edges).get(event.end, event.end))
            return replace(event, start=self._start, end=end)
        return event
