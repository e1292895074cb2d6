"""Puts a sender's units on the station's own time, which no single message can move."""

from dataclasses import replace

from radioseg_stream.formats.builder import PAUSE, spoken_length
from radioseg_stream.units import Tick, Unit

_LEAP = 60.0  # seconds by which a sender's time may gain on the clock without being doubted
_LONGEST = 600.0  # seconds; no unit really lasts longer
_HELD = 1.0  # seconds for which a doubted unit waits for the next to bear it out
_BREAK = 25.0  # seconds without a message, which mean that the speaker has stopped too
_HASTE = 0.25  # of the usual time; text that comes sooner still was not being spoken meanwhile

Item = Unit | Tick


def _span(item: Item) -> tuple[float, float]:
    return (item.start, item.end) if isinstance(item, Unit) else (item.time, item.time)


def _goes_on(item: Item, last: Item, waited: float) -> bool:
    (start, end), (last_start, last_end) = _span(item), _span(last)
    return last_start <= start <= last_end + waited + _LEAP and end - start <= _LONGEST


class Timeline:
    """A time that does not go on from the last is believed once the next goes on from it.

    Until then, and where a sender gives no times, units are timed by the clock. `now` is seconds
    on a monotonic clock.
    """

    def __init__(self, start: float, now: float) -> None:
        self.time = start  # the station's, as far as it is known
        self._started = start  # when the last item began
        self._arrived = now  # when it came
        self._clock_offset = start - now
        self._offset = 0.0  # from the sender's times to ours
        self._believed: tuple[Item, float] = (Tick(0.0), now)  # as sent, and when it came
        self._doubted: tuple[Item, float] | None = None
        self._held: Unit | None = None

    def timed(self, item: Item, now: float) -> list[Item]:
        doubted, placed = self._doubted, []
        if _goes_on(item, self._believed[0], now - self._believed[1]):
            placed = self.release()
        elif doubted and _goes_on(item, doubted[0], now - doubted[1]):
            held, self._held = self._held, None
            placed = [self._shifted(held, now)] if held else []
        else:
            placed = self.release()
            self._doubted, self._held = (item, now), item if isinstance(item, Unit) else None
            return placed
        self._believed, self._doubted = (item, now), None
        return [*placed, self._shifted(item, now)]

    def untimed(self, unit: Unit, now: float) -> list[Item]:
        """It ends about now, unless it comes sooner than it could have been said."""
        placed, length, waited = self.release(), spoken_length(unit), now - self._arrived
        end = self.time + waited if waited > _BREAK else now + self._clock_offset
        pace = waited / (length + PAUSE)  # a fast speaker must not gain on the clock
        length, pause = (length * pace, PAUSE * pace) if _HASTE < pace < 1 else (length, PAUSE)
        start = max(end - length, self.time + pause)
        return [*placed, self._placed(replace(unit, start=start, end=start + length), now)]

    def release(self, now: float | None = None) -> list[Item]:
        """The unit that is held, if any; with `now`, only if it has waited long enough."""
        if self._held is None or self._doubted is None:
            return []
        if now is not None and now - self._doubted[1] < _HELD:
            return []
        held, self._held = self._held, None
        return self.untimed(held, self._doubted[1])

    def _shifted(self, item: Item, now: float) -> Item:
        start, end = _span(item)
        if start + self._offset < self._started:  # the sender's times have started again
            self._offset = self.time + PAUSE - start
        if isinstance(item, Tick):
            return self._placed(Tick(start + self._offset), now)
        return self._placed(replace(item, start=start + self._offset, end=end + self._offset), now)

    def _placed(self, item: Item, now: float) -> Item:
        self._started, end = _span(item)
        self.time, self._arrived = max(self.time, end), now
        return item
