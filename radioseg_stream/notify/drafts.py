"""Gathers one station's alerts into messages, each with whole sentences and what surrounds them.

A message is drafted the moment that its alert is raised, and goes when its sentence ends. Further
mentions of the same query wait a little, so that they can share one. It knows no clock: `now` is
seconds on a monotonic one.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from radioseg_stream.events import AlertEvent, Event, UnitEvent
from radioseg_stream.threads.said import ends_sentence

_WAIT, _LONGEST_WAIT = 10.0, 30.0  # seconds for the next words or mention; and in all
_CLOSE = 30.0  # seconds of input between mentions that may share a message
_FULL = 500  # characters, after which a message takes no more mentions
_CLEAR, _CLEAR_CHANGE = 40, 16  # characters that need nothing around them to be understood
_AROUND = 2  # sentences
_BREAK = 5.0  # seconds of silence, across which nothing belongs together
_RECENT, _LONGEST_SENTENCE = 100, 12  # units


@dataclass(eq=False)
class Draft:
    begun: float
    units: list[UnitEvent]
    alerts: list[AlertEvent] = field(default_factory=list)
    due: float = 0.0
    is_pressing: bool = False  # whether it has a query that nobody has been told of lately
    floor: float = 0.0  # the time before which there was another story

    def quotation(self, words: Callable[[UnitEvent], str]) -> tuple[list[str], str]:
        """The sentences of its alerts; and, if they are short, the passage that they are in."""
        sentences, quoted, around = _sentences(self.units), dict[float, str](), set[int]()
        for alert in self.alerts:
            at = next((n for n, s in enumerate(sentences) if _holds(s, alert)), None)
            own = [] if at is None else sentences[at]
            before = (words(unit) for unit in own if unit.start < alert.start)
            after = (
                words(unit) for unit in own if unit.start > alert.start and unit.end > alert.end
            )
            text = "".join([*before, alert.text, *after])
            quoted[own[0].start if own else alert.start] = text
            if at is not None and len(text) < (_CLEAR_CHANGE if alert.relation else _CLEAR):
                around.update(_neighbours(sentences, at, self.floor))
        passage = "".join(
            ("…" if n - 1 not in around and n > min(around) else "") + "".join(map(words, each))
            for n, each in enumerate(sentences)
            if n in around
        )
        lines = list(dict.fromkeys(text for _, text in sorted(quoted.items())))
        return lines, "" if passage in "".join(lines) else passage

    def is_unfinished(self) -> bool:
        last = _sentences(self.units)[-1:]
        return any(_holds(s, a) and _goes_on(s) for s in last for a in self.alerts)


class Drafts:
    def __init__(self) -> None:
        self._units: deque[UnitEvent] = deque(maxlen=_RECENT)
        self._open: dict[str, Draft] = {}  # by rule
        self._told: dict[tuple[str, str], float] = {}  # by rule and query: when in the input
        self._floor = 0.0

    def feed(self, event: Event, now: float) -> Iterator[Draft]:
        """The drafts that it has changed. None is changed after the moment at which it is due."""
        # The alerts of one unit share a message, even one that is due at once.
        self._open = {
            rule: draft
            for rule, draft in self._open.items()
            if draft.due > now or (draft.due == now and event.type != "unit")
        }
        if event.type == "unit":
            self._units.append(event)
            for draft in self._open.values():
                was_unfinished = draft.is_unfinished()
                draft.units.append(event)
                if event.start - draft.alerts[-1].end > _CLOSE:
                    draft.due = now
                yield _timed(draft, now) if was_unfinished and draft.due > now else draft
        elif event.type == "alert" and event.rule:
            yield from self._alert(event, event.rule, now)
        elif event.type == "story":
            self._floor = event.end
            self._told = {key: time for key, time in self._told.items() if time >= self._floor}
            for draft in self._open.values():
                if min(alert.start for alert in draft.alerts) >= self._floor:
                    draft.floor = self._floor
                draft.is_pressing = True
                yield _timed(draft, now) if draft.due > now else draft

    def _alert(self, alert: AlertEvent, rule: str, now: float) -> Iterator[Draft]:
        draft = self._open.get(rule)
        if draft and draft.alerts[-1].start != alert.start:
            is_full = sum(len(each.text) for each in draft.alerts) > _FULL
            if is_full or abs(alert.start - draft.alerts[-1].end) > _CLOSE:
                draft.due = now
                yield draft
                draft = None
        if draft is None:
            floor = self._floor if self._floor <= alert.start else 0.0
            draft = self._open[rule] = Draft(now, list(self._units), floor=floor)
        draft.alerts.append(alert)
        draft.is_pressing |= alert.start - self._told.get((rule, alert.word), -1e18) > _CLOSE
        self._told[rule, alert.word] = alert.start
        yield _timed(draft, now)


def _timed(draft: Draft, now: float) -> Draft:
    is_ready = draft.is_pressing and not draft.is_unfinished()
    draft.due = now if is_ready else max(now, min(now + _WAIT, draft.begun + _LONGEST_WAIT))
    return draft


def _sentences(units: list[UnitEvent]) -> list[list[UnitEvent]]:
    sentences: list[list[UnitEvent]] = []
    for unit in units:
        if sentences and _goes_on(sentences[-1]) and unit.start - sentences[-1][-1].end < _BREAK:
            sentences[-1].append(unit)
        else:
            sentences.append([unit])
    return sentences


def _goes_on(sentence: list[UnitEvent]) -> bool:
    return len(sentence) < _LONGEST_SENTENCE and not ends_sentence(sentence[-1])


def _holds(sentence: list[UnitEvent], alert: AlertEvent) -> bool:
    return sentence[0].start <= alert.start <= sentence[-1].start


def _neighbours(sentences: list[list[UnitEvent]], at: int, floor: float) -> range:
    def is_joined(later: int) -> bool:
        before, after = sentences[later - 1][-1], sentences[later][0]
        return after.start - before.end < _BREAK and not before.start < floor <= after.start

    first, last = at, at
    while first > max(0, at - _AROUND) and is_joined(first):
        first -= 1
    while last < min(len(sentences) - 1, at + _AROUND) and is_joined(last + 1):
        last += 1
    return range(first, last + 1)
