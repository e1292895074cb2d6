"""Raises an alert for each unit that makes a query true of its story.

A rule spares people what they have been told. In a story each of its queries fires once, and again
only if the story runs on for long. Anywhere else it fires on every mention. A rule for news passes
over sentences that have been said before, and fires on each that changes a report which
made its query true.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from typing import NamedTuple, Self

from radioseg_stream.events import AlertEvent, StoryEvent
from radioseg_stream.japanese.matching import Hit, Match, Passage
from radioseg_stream.japanese.morae import to_phonemes
from radioseg_stream.japanese.query import Keyword, Query
from radioseg_stream.japanese.reading import Word
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.threads.linker import Linker
from radioseg_stream.threads.memory import News
from radioseg_stream.threads.said import Sentence
from radioseg_stream.topic_names import is_among
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.sense import Role
from radioseg_stream.topics.spotting import across, passage_of, seam, spot
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Unit

_UNSETTLED = 60.0  # seconds for which a unit may yet turn out to belong to another story
_AGAIN = 120.0  # seconds; coverage of a disaster is one story, in which much may change
_CHATTER = 0.3  # the chance of talk above which a mention is told, even in what seems a story
_TALK_LINGERS = 0.8  # the share of that chance which each unit leaves to the next
_CHATTY = [Role.TALK, Role.ADVERT, Role.SONG]
_LONG_UNIT = 300  # characters, of which a rule quotes only the sentences that matter


class Watch(NamedTuple):
    query: Query
    rule: str | None = None
    stations: Sequence[str] = ()  # all, if empty
    topics: Sequence[str] = ()
    only_news: bool = False


class WatchList:
    """Shared between streams. `replace` takes effect in all of them at their next unit."""

    def __init__(self, watches: Sequence[Watch] = ()) -> None:
        self.replace(watches)

    def replace(self, watches: Sequence[Watch]) -> None:
        users: dict[Keyword, list[Watch]] = defaultdict(list)
        for watch in watches:
            for keyword in watch.query.keywords:
                users[keyword].append(watch)
        self.users, self.for_news = dict(users), [each for each in watches if each.only_news]
        # What a unit must hold for a closer look to be worth while.
        self.signs = [(s, k) for k in users for s in {s for t in k.terms for s in t.signs()}]


@dataclass
class _Mention:
    """A unit that has a word of a query, and has raised no alert so far."""

    watch: Watch
    start: float
    end: float
    text: str
    topic: str | None
    is_talk: bool
    opened: float  # when its sentence began
    spared: AlertEvent | None = None  # its alert, which is held back if a story turns out to own it


class Stretch(NamedTuple):
    """The units that start in this time belong to one story, if to any."""

    since: float
    until: float  # infinite while it is on air
    topic: str | None
    likely: float  # when the story probably began, which may be sooner than is certain

    @classmethod
    def of(cls, story: StoryEvent) -> Self:
        return cls(story.start, story.end, story.topic, story.start)


_News = Callable[[Sequence[str]], News]


class Watcher:
    """For one stream."""

    def __init__(
        self, watches: WatchList, station: str, vocabulary: Vocabulary, linker: Linker
    ) -> None:
        self._watches, self._station = watches, station
        self._vocabulary, self._linker = vocabulary, linker
        self._said: dict[Keyword, list[tuple[float, Match]]] = defaultdict(list)  # by start of unit
        self._mentions: list[_Mention] = []
        self._now = self._talk = self._sentence = 0.0
        self._last: ScoredUnit | None = None
        self._earlier: tuple[object, object, dict[Keyword, Match]] = (None, None, {})  # a cache
        self._told: dict[tuple[str | None, str], list[float]] = defaultdict(list)

    @property
    def is_waiting(self) -> bool:
        return bool(self._mentions or self._watches.for_news)

    def feed(self, scored: ScoredUnit, topic: str | None) -> None:
        unit, last, self._last = scored.unit, self._last, scored
        if not self._watches.signs:
            return
        self._now = round(unit.start, 3)
        by_text, by_sound = scored.roles[_CHATTY].sum(), scored.roles_by_sound[_CHATTY].sum()
        self._talk = max(math.sqrt(by_text * by_sound), _TALK_LINGERS * self._talk)
        self._sentence = self._sentence if last and not last.ends_sentence else self._now
        found, text = self._spotted(unit, scored.written)
        if last and (joint := seam(last.unit, unit, self._vocabulary)):
            split = ((k, across(k, *joint)) for k in self._likely(joint[0]))
            found = {k: [h._replace(start=0) for h in hits] for k, hits in split if hits} | found
        touched = dict[int, tuple[Watch, list[Hit]]]()
        for keyword, hits in found.items():
            self._said[keyword].append((self._now, _best(hits)))
            for watch in self._watches.users.get(keyword, ()):
                if keyword in watch.query.wanted and self._is_ours(watch):
                    touched.setdefault(id(watch), (watch, []))[1].extend(hits)
        for watch, hits in touched.values():
            quoted = unit.text or self._vocabulary.speller.spell(scored.morae, None)
            if watch.rule and unit.text and len(quoted) > _LONG_UNIT:
                quoted = _sentences_with(hits, text)
            facts = (topic, topic is None or self._talk > _CHATTER, self._sentence)
            self._mentions.append(_Mention(watch, self._now, round(unit.end, 3), quoted, *facts))

    def note(self, alert: AlertEvent) -> AlertEvent:
        """It has been raised."""
        self._told[alert.rule, alert.word].append(alert.start)
        return alert

    def alerts(self, stretch: Stretch) -> list[AlertEvent]:
        opened, is_over = self._linker.opened, stretch.until < math.inf
        since = stretch.since if opened is None else max(stretch.since, opened)

        @cache
        def news(among: Sequence[str]) -> News:
            return self._linker.news(since, stretch.until, among, is_over)

        alerts, waiting = [*self._changes(stretch, news)] if opened is not None else [], []
        for each in self._mentions:
            alert = self._alert(each, stretch, news)
            if alert and alert.start in self._told[alert.rule, alert.word]:
                continue
            if alert and opened is not None and not each.is_talk and self._is_known(alert, stretch):
                alert, each.spared = None, alert
            if alert:
                alerts.append(self.note(alert))
            elif self._now - each.start < _UNSETTLED:
                waiting.append(each)
        self._mentions = waiting
        return sorted(alerts, key=lambda alert: alert.start)

    def forget(self, before: float, story_start: float = math.inf) -> list[AlertEvent]:
        """What was said before this time belongs to the story that has just closed, or to none.

        Returns the alerts that were held back for the sake of a story that never came.
        """
        loose = [
            m.spared for m in self._mentions if m.spared and m.start < min(before, story_start)
        ]
        self._mentions = [each for each in self._mentions if each.start >= before]
        self._talk = 0.0
        for told in self._told.values():
            told[:] = [time for time in told if time >= before]
        for said in self._said.values():
            del said[: bisect_left(said, (before,))]
        return loose

    def _spotted(
        self, unit: Unit, words: list[Word] | None
    ) -> tuple[dict[Keyword, list[Hit]], str]:
        """The hits of each word that is watched, and the text that they are in."""
        passage = passage_of(unit, self._vocabulary, words)
        found = ((k, spot(k, unit, passage, self._vocabulary)) for k in self._likely(passage))
        return {keyword: hits for keyword, hits in found if hits}, passage.text

    def _likely(self, passage: Passage) -> dict[Keyword, None]:
        forms = passage.forms
        return {keyword: None for sign, keyword in self._watches.signs if sign in forms}

    def _is_ours(self, watch: Watch) -> bool:
        return not watch.stations or self._station in watch.stations

    def _is_known(self, alert: AlertEvent, stretch: Stretch) -> bool:
        told = self._told[alert.rule, alert.word] if alert.rule else ()
        return any(time >= stretch.likely and alert.start - time < _AGAIN for time in told)

    def _alert(self, mention: _Mention, stretch: Stretch, news: _News) -> AlertEvent | None:
        watch, start, topic = mention.watch, mention.start, stretch.topic or mention.topic
        if not stretch.since <= start < stretch.until or not _fits(watch, topic):
            return None
        # Talk wanders, so there a word rules a mention out only in the same sentence.
        barring = mention.opened if mention.is_talk else stretch.since
        if not (match := self._match(watch.query, stretch.since, start, barring)):
            return None
        alert = _raised(watch, start, mention.end, mention.text, match, topic)
        if not watch.only_news:
            return alert
        new, earlier = news(watch.stations)
        own = [each for each in new if each.start <= start and mention.end <= each.end]
        return self._quoting(own, watch, match, topic, bool(earlier)) if own else None

    def _changes(self, stretch: Stretch, news: _News) -> Iterator[AlertEvent]:
        own = {
            keyword: match
            for keyword, said in self._said.items()
            for time, match in said
            if stretch.since <= time < stretch.until
        }
        for watch in filter(self._is_ours, self._watches.for_news):
            (new, earlier), query = news(watch.stations), watch.query
            if new and earlier and _fits(watch, stretch.topic):
                match = _verdict(query, own) or _verdict(query, self._in_thread(earlier) | own)
                for start, changed in groupby(new, lambda each: each.start):
                    if match and start not in self._told[watch.rule, query.text]:
                        yield self.note(
                            self._quoting([*changed], watch, match, stretch.topic, True)
                        )

    def _in_thread(self, earlier: tuple[Sentence, ...]) -> dict[Keyword, Match]:
        if self._earlier[0] is not earlier or self._earlier[1] is not self._watches.signs:
            said = dict[Keyword, Match]()
            for each in earlier:
                phonemes = tuple(to_phonemes("".join(each.pieces)).split())
                unit = Unit(0, 0, phonemes, each.text, "any" if each.is_heard else None)
                said |= {k: _best(hits) for k, hits in self._spotted(unit, each.words)[0].items()}
            self._earlier = earlier, self._watches.signs, said
        return self._earlier[2]

    def _quoting(
        self, own: list[Sentence], watch: Watch, match: Match, topic: str | None, is_update: bool
    ) -> AlertEvent:
        text = "".join(each.written(self._vocabulary) for each in own)
        alert = _raised(watch, own[0].start, own[-1].end, text, match, topic)
        return replace(alert, relation="update") if is_update else alert

    def _match(self, query: Query, since: float, until: float, barring: float) -> Match | None:
        said = {}
        for keyword in query.keywords:
            times, earliest = self._said[keyword], since if keyword in query.wanted else barring
            if (last := bisect_left(times, (until, "~")) - 1) >= 0 and times[last][0] >= earliest:
                said[keyword] = times[last]
        now = [match for k, (time, match) in said.items() if time == until and k in query.wanted]
        match = _verdict(query, {keyword: match for keyword, (_, match) in said.items()})
        return match and ("spelling" if match == "spelling" and "spelling" in now else "sound")


def _verdict(query: Query, said: dict[Keyword, Match]) -> Match | None:
    if not query.holds(said.__contains__):
        return None
    spelled = query.holds(lambda k: k in said and (said[k] == "spelling" or k not in query.wanted))
    return "spelling" if spelled else "sound"


def _best(hits: Sequence[Hit]) -> Match:
    return max(hit.match for hit in hits)  # spelling, if any is


def _fits(watch: Watch, topic: str | None) -> bool:
    return not watch.topics or is_among(topic, watch.topics)


def _raised(
    watch: Watch, start: float, end: float, text: str, match: Match, topic: str | None
) -> AlertEvent:
    word, rule = watch.query.text, watch.rule
    return AlertEvent(
        start=start, end=end, word=word, text=text, match=match, rule=rule, topic=topic
    )


def _sentences_with(hits: Sequence[Hit], text: str) -> str:
    starts = [hit.start for hit in hits]
    found = SENTENCE.finditer(text)
    return "".join(each[0] for each in found if any(each.start() <= s < each.end() for s in starts))
