"""One stream's whole core: units in, events out."""

from collections.abc import Iterable

from radioseg_stream.events import AlertEvent, DeadAirEvent, Event, GapEvent
from radioseg_stream.stories.tracker import Tracker
from radioseg_stream.stories.watch import WatchList
from radioseg_stream.topics.scorer import ScoredUnit, score
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Loss, Silence, Tick, Unit

Heard = Unit | Tick | Loss | Silence


class Segmenter:
    def __init__(
        self, vocabulary: Vocabulary, tracker: Tracker, watch: WatchList, close_after: float
    ) -> None:
        self._vocabulary, self._tracker, self._watch = vocabulary, tracker, watch
        self._close_after = close_after
        self._last_speech: float | None = None  # while a story may be open
        self._unbroken = False  # whether nothing but a pause has followed it
        self.time = 0.0

    def feed_all(self, items: Iterable[Heard]) -> list[Event]:
        """Scoring every unit before tracking any keeps each stage in the CPU's caches."""
        scored = [score(i, self._vocabulary) if isinstance(i, Unit) else i for i in items]
        return [event for item in scored for event in self._feed(item)]

    def _feed(self, item: ScoredUnit | Tick | Loss | Silence) -> list[Event]:
        match item:
            case ScoredUnit():
                return self._advance(item.unit.start) + self._unit(item)
            case Tick():
                return self._advance(item.time)
            case Loss():
                self._unbroken = False
                gap = GapEvent(
                    start=round(item.start, 3), end=round(item.end, 3), reason=item.reason
                )
                return [gap, *self._advance(item.end)]
            case Silence():
                end = None if item.end is None else round(item.end, 3)
                return [DeadAirEvent(start=round(item.start, 3), end=end)]

    def flush(self) -> list[Event]:
        if self._last_speech is None:
            return []
        now = min(self.time, self._last_speech + self._close_after)
        self._last_speech = None
        return self._tracker.close(now)

    def _advance(self, time: float) -> list[Event]:
        self.time = max(self.time, time)
        if self._last_speech is not None and time - self._last_speech >= self._close_after:
            return self.flush()
        return []

    def _unit(self, scored: ScoredUnit) -> list[Event]:
        unit = scored.unit
        self.time = max(self.time, unit.end)
        if not scored.morae:
            self._unbroken = False
            return []
        pause = None
        if self._unbroken and self._last_speech is not None:
            pause = unit.start - self._last_speech
        self._last_speech, self._unbroken = unit.end, True
        events = self._tracker.feed(scored, pause)
        if words := self._watch.find(scored):
            text = unit.text or self._vocabulary.speller.spell(scored.morae, None)
            start, end = round(unit.start, 3), round(unit.end, 3)
            events[1:1] = [AlertEvent(start=start, end=end, word=word, text=text) for word in words]
        return events
