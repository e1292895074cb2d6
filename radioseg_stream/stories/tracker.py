"""The default method: decides story boundaries as it listens.

Every unit updates a belief about where the current story began. A boundary is announced once its
chance passes a bar that starts high and sinks as the wait grows, so strong evidence is
acted on at once and only doubt costs time. Units wait in `_pending` while a boundary could still be
put before them; after that they are folded into the open story's summary.

A stretch of speech becomes a story when a boundary announces it, which waits until the speech has
a topic. A sentence that belongs to no story (see `programme`) ends the open one.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Protocol

import numpy as np

from radioseg_stream.events import BoundaryEvent, Event, StoryEvent, UnitEvent
from radioseg_stream.japanese import phrases
from radioseg_stream.japanese.morae import to_phonemes
from radioseg_stream.stories.belief import Belief, Vector, kind_of, shipped_weights
from radioseg_stream.stories.features import WINDOW, FeatureStream
from radioseg_stream.stories.opening import Opening
from radioseg_stream.stories.programme import Part, Programme
from radioseg_stream.stories.summary import Summary
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.vocabulary import Vocabulary

MAX_DELAY = 45.0  # seconds after which a place is no longer considered for a boundary

_MOVING_ON = 3.0  # log odds of a boundary before a sentence that opens with 続いて or the like
_NEARBY = 3  # units
_NO_NEWS_WAIT = 12.0  # seconds after which a story ends even though no news has followed it
_CHATTER = 0.6  # the chance of talk above which a unit does not open a story
_LONGEST_STORY = 200_000  # morae, or eight hours. It is closed then, so that its event can be sent
_PATIENCE_PER_NAT = 10  # seconds; the bar for a boundary starts at patience over this, in log odds
_LOOSE_TALK = 120.0  # seconds of speech outside any story that count as one for alerts
_SHOWN_WORDS, _SHOWN_WEIGHT = 5, 0.5  # a unit shows so many of the words that weigh so much


class Tracker(Protocol):
    def one_story_since(self, doubt: float) -> float:
        """The time since which the units belong to one story, with no more than that doubt."""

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
        self._features, self._programme = FeatureStream(vocabulary), Programme()
        self._opening = Opening()
        self._story: Summary | None = None  # once announced
        self._restart()

    def _restart(self) -> None:
        self._features.restart()
        self._belief.restart()
        self._topics = self._news = np.empty(0, np.float32)  # for each start of the story
        self._pending: deque[Part] = deque()
        self._announced = False  # whether the units follow an announcement

    def one_story_since(self, doubt: float) -> float:
        doubts = zip(
            reversed(self._pending), accumulate(self._belief.boundaries.tolist()), strict=False
        )
        longest = (
            0.0
            if self._story or not self._pending
            else self._pending[-1].scored.unit.start - _LOOSE_TALK
        )
        return next(
            (part.scored.unit.start for part, chance in doubts if chance > doubt), max(0.0, longest)
        )

    def feed(self, run: Sequence[ScoredUnit]) -> Iterator[list[Event]]:
        for aside, group in groupby(map(self._programme.feed, run), key=lambda part: part.is_aside):
            if aside:
                yield from map(self._aside, group)
                continue
            parts = list(group)
            evidence, kinds = self._features.feed(parts), [kind_of(part) for part in parts]
            for at, fit in enumerate(self._belief.fits(evidence.features, kinds)):
                part, density = parts[at], evidence.density.item(at)
                moves_on = not part.earlier and phrases.MOVES_ON.match(part.scored.folded)
                bonus = _MOVING_ON if moves_on else 0
                self._belief.feed(fit, kinds[at], evidence.shortness[at], density, bonus)
                self._topics, self._news = evidence.topics[at], evidence.news[at]
                yield self._unit(part)

    def close(self, now: float) -> list[Event]:
        return self._close(now, None)

    def _aside(self, part: Part) -> list[Event]:
        scores = dict.fromkeys(self._vocabulary.topics, 0.0)
        events = self._close(part.scored.unit.end, part)
        self._announced = part.announces
        if part.chatter < _CHATTER:
            self._opening.news_heard(part.scored.unit.end)
        return [unit_event(part.scored, None, scores, {}), *events]

    def _close(self, now: float, aside: Part | None) -> list[Event]:
        left_out = min(aside.earlier, len(self._pending)) if aside else 0
        events = self._decide(now, left_out, final=True)
        self._settle(len(self._pending) - left_out)
        # A story whose boundary has been sent cannot be empty. It waits for what was announced.
        if self._story is not None and (self._story.morae or not aside):
            events.append(self._ended(self._story, aside is not None and aside.announces))
        self._restart()
        return events

    def _unit(self, part: Part) -> list[Event]:
        scored, names, now = part.scored, self._vocabulary.topics, part.scored.unit.end
        self._pending.append(part)
        self._opening.hear(part)
        unsure = part.earlier + 1 if part.may_be_aside or part.in_list else 0
        events = self._decide(now, unsure, final=False)

        chances = (self._belief.starts * self._news).dot(self._topics).tolist()
        news = sum(chances)
        topic = names[chances.index(max(chances))] if news >= 0.5 else None
        if self._story is None and topic is not None and not unsure and self._may_open(news):
            events.append(self._open(now, None, topic, news))
        if self._story is not None and self._story.morae > _LONGEST_STORY:
            events += self._break_story(now, 0, 1.0)
        scores = {name: round(chance, 4) for name, chance in zip(names, chances, strict=True)}
        return [unit_event(scored, topic, scores, self._telling_words(scored, topic)), *events]

    def _decide(self, now: float, unsure: int, final: bool) -> list[Event]:
        """No boundary is put before any of the last `unsure` units."""
        pending, events = self._pending, list[Event]()
        while len(pending) >= WINDOW or (pending and self._expired(now, final)):
            self._settle(1)
        chances = self._belief.boundaries.tolist()
        for lag in reversed(range(unsure, len(pending))):
            chance, waited = chances[lag], now - pending[-1 - lag].scored.unit.start
            near = chances[max(0, lag - _NEARBY) : min(len(pending), lag + _NEARBY + 1)]
            # If a story has surely begun hereabouts, its likeliest start is better than none.
            is_due = (final or waited >= self._patience) and chance == max(near)
            if (sum(near) if is_due else chance) < (0.5 if final else self._bar(waited)):
                continue
            if self._news[lag] < 0.5 and waited < _NO_NEWS_WAIT and not final:
                continue
            events += self._break_story(now, lag, chance)
            self._belief.commit(lag)
            chances = self._belief.boundaries.tolist()
        return events

    def _break_story(self, now: float, lag: int, chance: float) -> list[Event]:
        """End the open story, if any, `lag` units before the latest. If news follows, open it."""
        self._settle(len(self._pending) - 1 - lag)
        if self._story is None or not self._story.morae:
            return []
        closed = self._ended(self._story)
        if self._news[lag] < 0.5:
            return [closed]
        topic = self._vocabulary.topics[int(self._topics[lag].argmax())]
        return [closed, self._open(now, closed.topic, topic, chance)]

    def _ended(self, story: Summary, announced: bool = False) -> StoryEvent:
        self._belief.story_ended(story.morae, announced)
        self._story = None
        self._opening.news_heard(story.end)
        return story.event(story.topic())

    def _may_open(self, news: float) -> bool:
        pending = self._pending
        while len(pending) > 1 and pending[0].chatter > _CHATTER and not self._announced:
            pending.popleft()
        return self._opening.is_news(pending, news, self._announced)

    def _expired(self, now: float, final: bool) -> bool:
        """Whether it is too late for a boundary before the oldest pending unit."""
        just_heard = len(self._pending) == 1 and not final
        return not just_heard and now - self._pending[0].scored.unit.start > MAX_DELAY

    def _bar(self, waited: float) -> float:
        left = 0.5 ** (waited / self._patience) if self._patience else 0.0
        return 1 / (1 + math.exp(-self._patience / _PATIENCE_PER_NAT * left))

    def _settle(self, count: int) -> None:
        for _ in range(count):
            part = self._pending.popleft()
            if self._story is not None:
                self._story.add(part.scored)

    def _open(self, now: float, old: str | None, new: str | None, chance: float) -> Event:
        start = self._pending[0].scored.unit.start
        self._story = Summary(self._vocabulary, start)
        return BoundaryEvent(
            time=round(start, 3),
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
