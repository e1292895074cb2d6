"""One stream's whole core: units in, events out."""

from collections.abc import Iterable

from radioseg_stream.events import AlertEvent, DeadAirEvent, Event, GapEvent
from radioseg_stream.stories.features import Spoken
from radioseg_stream.stories.tracker import Tracker
from radioseg_stream.stories.watch import WatchList
from radioseg_stream.topics.scorer import ScoredUnit, score
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Loss, Silence, Tick, Unit

Heard = Unit | Tick | Loss | Silence

_LONGEST_RUN = 64  # units; it bounds the memory that the tracker's tables take


class Segmenter:
    def __init__(
        self, vocabulary: Vocabulary, tracker: Tracker, watch: WatchList, close_after: float
    ) -> None:
        self._vocabulary, self._tracker, self._watch = vocabulary, tracker, watch
        self._close_after = close_after
        self._last_speech: float | None = None  # while a story may be open
        self._unbroken = False  # whether nothing but a pause has followed it
        self._run: list[Spoken] = []  # for the tracker, which is faster with many units at a time
        self.time = 0.0

    def feed_all(self, items: Iterable[Heard]) -> list[Event]:
        return [event for item in items for event in self._feed(item)] + self._track()

    def _feed(self, item: Heard) -> list[Event]:
        match item:
            case Unit():
                return self._advance(item.start) + self._unit(score(item, self._vocabulary))
            case Tick():
                return self._advance(item.time)
            case Loss():
                self._unbroken = False
                gap = GapEvent(
                    start=round(item.start, 3), end=round(item.end, 3), reason=item.reason
                )
                return [*self._track(), gap, *self._advance(item.end)]
            case Silence():
                end = None if item.end is None else round(item.end, 3)
                return [*self._track(), DeadAirEvent(start=round(item.start, 3), end=end)]

    def flush(self) -> list[Event]:
        if self._last_speech is None:
            return []
        now = min(self.time, self._last_speech + self._close_after)
        self._last_speech = None
        return self._track() + self._tracker.close(now)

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
        self._run.append((scored, pause))
        return self._track() if len(self._run) == _LONGEST_RUN else []

    def _track(self) -> list[Event]:
        run, self._run, events = self._run, [], []
        for (scored, _), (unit_event, *others) in zip(run, self._tracker.feed(run), strict=True):
            events += [unit_event, *self._alerts(scored), *others]
        return events

    def _alerts(self, scored: ScoredUnit) -> list[Event]:
        if not (words := self._watch.find(scored)):
            return []
        unit = scored.unit
        text = unit.text or self._vocabulary.speller.spell(scored.morae, None)
        start, end = round(unit.start, 3), round(unit.end, 3)
        return [AlertEvent(start=start, end=end, word=word, text=text) for word in words]
