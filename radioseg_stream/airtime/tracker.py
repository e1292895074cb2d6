"""The default method: decides as it listens what each unit is part of.

Every unit updates a belief about the kind of piece on air and where it began. A story's boundary is
announced when its chance passes a bar, which sinks if the wait grows long, so strong evidence is
acted on at once and only doubt costs time. Nothing else is urgent: units wait in `_pending` for
hindsight, and are then folded into their likeliest story or segment.
"""

from collections import deque
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.airtime.belief import (
    KINDS,
    NEWS,
    TALK,
    Belief,
    Chances,
    Weights,
    shipped_weights,
    step_of,
)
from radioseg_stream.airtime.features import WINDOW, Features
from radioseg_stream.airtime.subjects import Subject
from radioseg_stream.events import BoundaryEvent, Event, StoryEvent, UnitEvent
from radioseg_stream.japanese.morae import to_phonemes
from radioseg_stream.japanese.reading import clean
from radioseg_stream.plumbing.odds import chance_of
from radioseg_stream.stories.summary import Summary
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.sense import Role
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Origin

MAX_DELAY = 45.0  # seconds for which a unit may wait
LONGEST_SEGMENT = 600.0  # seconds. Past four fifths of that, it ends with its sentence

_NEAR = 10.0  # seconds within which possible starts pool their chances
_OVER = 0.02  # the chance of news below which a story is closed without waiting
_LONGEST_STORY = 200_000  # morae, or eight hours. It is closed then, so that its event can be sent
_PATIENCE_PER_NAT = 16.5  # seconds; the bar for a boundary is patience over this, in log odds
_LOOSE_TALK = 120.0  # seconds of speech outside any story that count as one for alerts
_SHOWN_WORDS, _SHOWN_WEIGHT = 5, 0.5  # a unit shows so many of the words that weigh so much

_IS_NEWS = (np.arange(len(KINDS)) == NEWS)[:, None]
_STARTS_NEWS = _IS_NEWS & (np.arange(WINDOW + 1) == 0)


class Tracker(Protocol):
    has_segments: bool  # or only stories

    def one_story_since(self, doubt: float) -> float:
        """The time since which the units belong to one story, with no more than that doubt."""

    def feed(self, scored: ScoredUnit) -> list[Event]:
        """The unit's own event, and then those that it brings about."""

    def close(self, now: float) -> list[Event]:
        """End what is open. Whatever comes next starts afresh."""


def unit_event(
    scored: ScoredUnit, topic: str | None, scores: dict[str, float], words: dict[str, float]
) -> UnitEvent:
    unit = scored.unit
    return UnitEvent(
        start=round(unit.start, 3),
        end=round(unit.end, 3),
        phonemes=to_phonemes(scored.morae),
        text=unit.text,
        topic=topic,
        scores=scores,
        words=words,
        confidence=unit.confidence,
        recogniser=unit.recogniser,
        voice=unit.voice,
    )


class StoryTracker:
    has_segments = True

    def __init__(
        self, vocabulary: Vocabulary, patience: float, weights: list[Weights] | None = None
    ) -> None:
        self._vocabulary, self._patience = vocabulary, patience
        self._weights = weights or shipped_weights()
        self._features, self._belief = Features(vocabulary), Belief()
        self._pending: deque[ScoredUnit] = deque()
        # For each pending unit and each kind, the chance that it is one, and that it starts one.
        self._kinds: Chances = np.zeros((0, len(KINDS)))
        self._starts = self._kinds
        self._topics = np.zeros(0, np.float32)  # for each start of the story
        self._piece: Summary | None = None  # that is open
        self._kind = NEWS  # its kind
        self._subject = Subject(0)
        self._at_stop = False  # whether its last sentence has ended
        self._origin: Origin | None = None  # of its last words

    @property
    def _in_story(self) -> bool:
        return self._piece is not None and self._kind == NEWS

    def one_story_since(self, doubt: float) -> float:
        starts = self._starts.sum(axis=1) if self._in_story else self._starts[:, NEWS]
        for scored, chance in zip(reversed(self._pending), starts[::-1].cumsum(), strict=True):
            if chance > doubt:
                return scored.unit.start
        is_loose = self._pending and not self._in_story
        return max(0.0, self._pending[-1].unit.start - _LOOSE_TALK) if is_loose else 0.0

    def feed(self, scored: ScoredUnit) -> list[Event]:
        pending, now, events = self._pending, scored.unit.end, list[Event]()
        while pending and (len(pending) == WINDOW - 1 or now - pending[0].unit.start > MAX_DELAY):
            if self._in_story and self._kinds[0, NEWS] < 0.5:  # or hindsight could reopen it
                self._assume(0, ~_IS_NEWS)
            events += self._settle(1, now)
        evidence = self._features.feed(scored)
        self._belief.feed(step_of(evidence, self._weights[bool(scored.unit.text)]))
        self._topics = evidence.topics
        pending.append(scored)
        self._kinds, self._starts = self._belief.looking_back(len(pending))
        events += self._decide(now, final=False)

        names, chances = (
            self._vocabulary.topics,
            (self._belief.states[NEWS] @ self._topics).tolist(),
        )
        topic = names[chances.index(max(chances))] if sum(chances) >= 0.5 else None
        scores = {name: round(chance, 4) for name, chance in zip(names, chances, strict=True)}
        return [unit_event(scored, topic, scores, self._telling_words(scored, topic)), *events]

    def close(self, now: float) -> list[Event]:
        events = self._decide(now, final=True) + self._settle(len(self._pending), now) + self._end()
        self._features.restart()
        self._belief = Belief()
        return events

    def _decide(self, now: float, final: bool) -> list[Event]:
        events = self._open_stories(now, len(self._pending) * final)
        over = np.flatnonzero(self._kinds[:, NEWS] < 0.5).tolist() if self._in_story else []
        if over and self._kinds[over[0], NEWS] < _OVER:
            later = len(self._pending) - over[0]
            self._assume(over[0], ~_IS_NEWS)
            events += self._open_stories(now, over[0])
            if len(self._pending) >= later:
                events += self._settle(len(self._pending) - later, now) + self._end()
        return events

    def _open_stories(self, now: float, final: int) -> list[Event]:
        """So many of the oldest units can wait no longer."""
        events = list[Event]()
        while (at := self._story_start(now, final)) is not None:
            chance, final = self._starts[at, NEWS], final - at - 1
            self._assume(at, _STARTS_NEWS)
            self._starts[at, NEWS] = chance  # as it was before it was taken for certain
            events += self._settle(at + 1, now, opening=at)
        return events

    def _story_start(self, now: float, final: int) -> int | None:
        chances = self._starts[:, NEWS].tolist()
        if sum(chances) < 0.5:  # no bar is lower
            return None
        times = [scored.unit.start for scored in self._pending]
        for at, chance in enumerate(chances):
            waited = now - times[at]
            near = [c for c, t in zip(chances, times, strict=True) if abs(t - times[at]) <= _NEAR]
            # If a story has surely begun hereabouts, its likeliest start is better than none.
            is_due = (at < final or waited >= self._patience) and chance == max(near)
            if is_due and sum(near) >= self._bar(waited):
                return at
            # Talk that takes up its subject again would soon explain a flash away.
            in_talk = not self._in_story or (at and self._pending[at - 1].roles[Role.TALK] >= 0.5)
            is_urgent = in_talk and self._pending[at].roles[Role.FLASH] >= 0.5
            if chance >= (0.5 if at < final or is_urgent else self._bar(waited)):
                return at
        return None

    def _bar(self, waited: float) -> float:
        left = 0.5 ** max(0, waited / self._patience - 1) if self._patience else 0.0
        return chance_of(self._patience / _PATIENCE_PER_NAT * left)

    def _assume(self, at: int, possible: NDArray[np.bool_]) -> None:
        self._belief.assume(len(self._pending) - 1 - at, possible)
        self._kinds, self._starts = self._belief.looking_back(len(self._pending))

    def _settle(self, count: int, now: float, opening: int | None = None) -> list[Event]:
        """Fold the oldest pending units into their pieces. A story starts with `opening`."""
        events = list[Event]()
        for at, (kinds, starts) in enumerate(zip(self._kinds[:count], self._starts, strict=False)):
            scored = self._pending.popleft()
            kind = NEWS if kinds[NEWS] >= 0.5 else 1 + int(kinds[1:].argmax())
            if at == opening or kind != self._kind or self._is_over(scored, at):
                events += self._end()
            if self._piece is None:
                self._piece, self._kind = Summary(self._vocabulary, scored.unit.start), kind
                self._subject = Subject(scored.unit.start)
                if kind == NEWS:
                    events.append(self._boundary(scored, now, starts[NEWS], events[-1:]))
            self._piece.add(scored)
            self._subject.add(scored)
            self._at_stop = scored.ends_sentence
            self._origin = next(reversed(scored.unit.origins), None)
        self._kinds, self._starts = self._kinds[count:], self._starts[count:]
        return events

    def _is_over(self, scored: ScoredUnit, at: int) -> bool:
        if self._piece is None or self._kind == NEWS:
            starts = self._starts[at, NEWS] >= 0.5
            return self._piece is None or starts or self._piece.morae > _LONGEST_STORY
        longest, is_new_subject = LONGEST_SEGMENT * (0.8 if self._at_stop else 1), False
        if self._kind == TALK and self._at_stop:
            talk = np.cumprod(self._kinds[at:].argmax(axis=1) == TALK).sum()
            is_new_subject = self._subject.ends_before([scored, *self._pending][:talk])
        return (
            is_new_subject
            or self._is_another_recording(scored)
            or scored.unit.end - self._piece.start > longest
        )

    def _is_another_recording(self, scored: ScoredUnit) -> bool:
        """What was heard before is cut as it was then, and an advert from those around it."""
        if not (self._origin and scored.unit.origins):
            return False
        before, now = self._origin.airing, scored.unit.origins[0].airing
        return before is not now and bool((before and now) or KINDS[self._kind] == "advert")

    def _end(self) -> list[Event]:
        piece, self._piece = self._piece, None
        if piece is None:
            return []
        if self._kind == NEWS:
            self._features.story_ended(piece.morae)
        return [
            piece.event(piece.topic()) if self._kind == NEWS else piece.segment(KINDS[self._kind])
        ]

    def _boundary(self, first: ScoredUnit, now: float, chance: float, before: list[Event]) -> Event:
        start = first.unit.start
        return BoundaryEvent(
            time=round(start, 3),
            decided_at=round(min(now, max(first.unit.end, start + MAX_DELAY)), 3),
            from_topic=next((each.topic for each in before if isinstance(each, StoryEvent)), None),
            to_topic=self._vocabulary.topics[int(self._topics[len(self._pending)].argmax())],
            confidence=round(min(max(float(chance), 0.001), 1.0), 3),
        )

    def _telling_words(self, scored: ScoredUnit, topic: str | None) -> dict[str, float]:
        if topic is None:
            return {}
        vocabulary = self._vocabulary
        if scored.written:
            weights = vocabulary.telling(clean(scored.unit.text or ""), scored.written, topic)
        else:
            column = vocabulary.weights[:, vocabulary.topics.index(topic)]
            weights = {vocabulary.spellings[word]: column.item(word) for word in scored.content}
        ranked = sorted(weights.items(), key=lambda each: -each[1])[:_SHOWN_WORDS]
        return {word: round(weight, 2) for word, weight in ranked if weight >= _SHOWN_WEIGHT}
