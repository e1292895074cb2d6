"""The default method: decides story boundaries as it listens.

Every unit updates a belief about where the current story began. A boundary is announced once its
chance passes a bar that starts high and sinks to one half as the wait grows, so strong evidence is
acted on at once and only doubt costs time. Units wait in `_pending` while a boundary could still be
put before them; after that they are folded into the open story's summary.

A stretch of speech becomes a story when a boundary announces it. After a story that happens at
once. After silence, an opening or a sign-off it waits until the speech has a topic.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Protocol

import numpy as np

from radioseg_stream.events import BoundaryEvent, Event, UnitEvent
from radioseg_stream.japanese import phrases
from radioseg_stream.japanese.morae import to_phonemes
from radioseg_stream.stories.belief import Belief, Vector, shipped_weights
from radioseg_stream.stories.features import WINDOW, FeatureStream, Table
from radioseg_stream.stories.summary import Summary
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.vocabulary import Vocabulary

MAX_DELAY = 45.0  # seconds after which a place is no longer considered for a boundary

_NEXT_ITEM_BONUS = 8.0  # log odds, for an announcer who says that the next story follows
_SHORTEST_STORY = 16  # morae
_LONGEST_STORY = 200_000  # morae, or eight hours. It is closed then, so that its event can be sent
_PATIENCE_PER_NAT = 6  # seconds; the bar for a boundary starts at patience over this, in log odds
_DOUBT = 0.2  # the chance of a boundary above which two units are not yet counted as one story
_SHOWN_WORDS, _SHOWN_WEIGHT = 5, 0.5  # a unit shows so many of the words that weigh so much


class Tracker(Protocol):
    @property
    def safe_since(self) -> float:
        """The time since which all the units very probably belong to one story."""

    def feed(self, run: Sequence[ScoredUnit]) -> Iterator[list[Event]]:
        """For each unit its own event, and then those that it brings about."""

    def close(self, now: float) -> list[Event]:
        """End the open story. Whatever comes next starts afresh."""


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
    )


class StoryTracker:
    def __init__(
        self, vocabulary: Vocabulary, patience: float, weights: Vector | None = None
    ) -> None:
        self._vocabulary = vocabulary
        self._patience = patience
        self._belief = Belief(shipped_weights() if weights is None else weights)
        self._features = FeatureStream(vocabulary)
        self._restart()

    def _restart(self) -> None:
        self._features.restart()
        self._belief.restart()
        self._topics = self._news = np.empty(0, np.float32)  # for each start of the story
        self._pending: deque[ScoredUnit] = deque()
        self._story: Summary | None = None  # once announced
        self._announcing = False  # whether the last unit said that the next story follows

    def feed(self, run: Sequence[ScoredUnit]) -> Iterator[list[Event]]:
        for framing, group in groupby(run, key=lambda scored: phrases.is_frame(scored.folded)):
            if framing:
                yield from (self._frame(scored) for scored in group)
                continue
            speech = list(group)
            features, shortness, topics, news = self._features.feed(speech)
            for at, fit in enumerate(self._belief.fits(features)):
                self._topics, self._news = topics[at], news[at]
                yield self._unit(speech[at], fit, shortness[at])

    @property
    def safe_since(self) -> float:
        doubts = accumulate(self._belief.boundaries.tolist())
        starts = (
            s.unit.start
            for s, doubt in zip(reversed(self._pending), doubts, strict=False)
            if doubt > _DOUBT
        )
        return next(starts, 0.0)

    def _frame(self, scored: ScoredUnit) -> list[Event]:
        scores = dict.fromkeys(self._vocabulary.topics, 0.0)
        return [unit_event(scored, None, scores, {}), *self.close(scored.unit.end)]

    def _unit(self, scored: ScoredUnit, fit: Vector, shortness: Table) -> list[Event]:
        now, names = scored.unit.end, self._vocabulary.topics
        announces = phrases.NEXT_ITEM.match(scored.folded) is not None
        bonus = _NEXT_ITEM_BONUS * (announces - self._announcing)
        self._announcing = phrases.only_announces(scored.folded)
        self._belief.feed(fit, shortness, bonus)
        self._pending.append(scored)
        events = self._decide(now, final=False)

        chances = (self._belief.starts * self._news).dot(self._topics).tolist()
        news = sum(chances)
        topic = names[chances.index(max(chances))] if news >= 0.5 else None
        if self._story is None and topic is not None and self._heard_enough():
            self._story = Summary(self._vocabulary)
            events.append(self._boundary(now, None, topic, news))
        if self._story is not None and self._story.morae > _LONGEST_STORY:
            events += self._break_story(now, 0, 1.0)
        scores = {name: round(chance, 4) for name, chance in zip(names, chances, strict=True)}
        return [unit_event(scored, topic, scores, self._telling_words(scored, topic)), *events]

    def close(self, now: float) -> list[Event]:
        events = self._decide(now, final=True)
        self._settle(len(self._pending))
        if self._story is not None:
            events.append(self._story.event(self._story.topic()))
        self._restart()
        return events

    def _decide(self, now: float, final: bool) -> list[Event]:
        pending, events = self._pending, list[Event]()
        while len(pending) >= WINDOW or (pending and self._expired(now, final)):
            self._settle(1)
        chances = self._belief.boundaries.tolist()
        for lag in reversed(range(len(pending))):
            chance = chances[lag]
            waited = now - pending[-1 - lag].unit.start
            if chance < 0.5 or not (final or chance >= self._bar(waited)):
                continue
            events += self._break_story(now, lag, chance)
            self._belief.commit(lag)
            chances = self._belief.boundaries.tolist()
        return events

    def _break_story(self, now: float, lag: int, chance: float) -> list[Event]:
        """End the open story, if any, and start the next `lag` units before the latest."""
        self._settle(len(self._pending) - 1 - lag)
        if self._story is None:
            return []
        closed = self._story.event(self._story.topic())
        self._belief.story_ended(self._story.morae)
        self._story = Summary(self._vocabulary)
        topic = None
        if self._news[lag] >= 0.5:
            topic = self._vocabulary.topics[int(self._topics[lag].argmax())]
        return [closed, self._boundary(now, closed.topic, topic, chance)]

    def _heard_enough(self) -> bool:
        return sum(len(scored.morae) for scored in self._pending) >= _SHORTEST_STORY

    def _expired(self, now: float, final: bool) -> bool:
        """Whether it is too late for a boundary before the oldest pending unit."""
        just_heard = len(self._pending) == 1 and not final
        return not just_heard and now - self._pending[0].unit.start > MAX_DELAY

    def _bar(self, waited: float) -> float:
        doubt = 1 - min(1.0, waited / self._patience) if self._patience else 0.0
        return 1 / (1 + math.exp(-self._patience / _PATIENCE_PER_NAT * doubt))

    def _settle(self, count: int) -> None:
        for _ in range(count):
            scored = self._pending.popleft()
            if self._story is not None:
                self._story.add(scored)

    def _boundary(self, now: float, old: str | None, new: str | None, chance: float) -> Event:
        return BoundaryEvent(
            time=round(self._pending[0].unit.start, 3),
            decided_at=round(now, 3),
            from_topic=old,
            to_topic=new,
            confidence=round(min(chance, 1.0), 3),
        )

    def _telling_words(self, scored: ScoredUnit, topic: str | None) -> dict[str, float]:
        if topic is None:
            return {}
        vocabulary = self._vocabulary
        weights = vocabulary.weights[:, vocabulary.topics.index(topic)][scored.content].tolist()
        ranked = sorted(zip(weights, scored.content.tolist(), strict=True), reverse=True)
        written = {vocabulary.lexicon.number(w.reading): w.spelling for w in scored.written}
        return {
            written.get(word, vocabulary.spellings[word]): round(weight, 2)
            for weight, word in ranked[:_SHOWN_WORDS]
            if weight >= _SHOWN_WEIGHT
        }
