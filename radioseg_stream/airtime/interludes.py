"""Sound with no speech is music, unless it lies inside a story or a segment."""

from radioseg_stream.airtime.tracker import LONGEST_SEGMENT
from radioseg_stream.events import SegmentEvent

_SHORTEST, _REST = 4.0, 3.0  # seconds of sound that are worth telling; and of quiet within it


class Interludes:
    def __init__(self) -> None:
        self._spans: list[tuple[float, float]] = []
        self._told = 0.0  # the time up to which all is accounted for

    def sound(self, start: float, end: float) -> None:
        if self._spans and start - self._spans[-1][1] < _REST:
            start = self._spans.pop()[0]
        self._spans.append((start, end))

    def covered(self, end: float) -> None:
        self._told = max(self._told, end)

    def before(self, time: float, is_over: bool = True) -> list[SegmentEvent]:
        """Unless it `is_over`, the last sound may go on."""
        events = []
        for start, end in self._spans:
            start, stop = max(start, self._told), min(end, time)
            while stop - start >= (_SHORTEST if is_over or time - end > _REST else LONGEST_SEGMENT):
                self._told = min(stop, start + LONGEST_SEGMENT)
                start, until = round(start, 3), round(self._told, 3)
                events.append(SegmentEvent(start=start, end=until, kind="music", keywords=[]))
                start = self._told
        self._spans = [span for span in self._spans if span[1] >= time - _REST * (not is_over)]
        return events
