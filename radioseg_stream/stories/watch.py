"""Raises an alert for each unit that makes a query true of its story."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from radioseg_stream.events import AlertEvent
from radioseg_stream.japanese.matching import Match
from radioseg_stream.japanese.query import Keyword, Query
from radioseg_stream.topic_names import is_among
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.spotting import passage_of, spot
from radioseg_stream.topics.vocabulary import Vocabulary

_UNSETTLED = 60.0  # seconds for which a unit may yet turn out to belong to another story


class Watch(NamedTuple):
    query: Query
    rule: str | None = None
    stations: Sequence[str] = ()  # all, if empty
    topics: Sequence[str] = ()


class WatchList:
    """Shared between streams. `replace` takes effect in all of them at their next unit."""

    def __init__(self, watches: Sequence[Watch] = ()) -> None:
        self.replace(watches)

    def replace(self, watches: Sequence[Watch]) -> None:
        users: dict[Keyword, list[Watch]] = defaultdict(list)
        for watch in watches:
            for keyword in watch.query.keywords:
                users[keyword].append(watch)
        self.users = dict(users)
        # What a unit must hold for a closer look to be worth while.
        self.signs = [
            (t.spelling, t.reading[1:] if t.reading else "\0", k) for k in users for t in k.terms
        ]


@dataclass
class _Candidate:
    """A unit that has a word of a query, which does not hold so far."""

    watch: Watch
    scored: ScoredUnit
    topic: str | None


class Watcher:
    """For one stream."""

    def __init__(self, watches: WatchList, station: str) -> None:
        self._watches, self._station = watches, station
        self._said: dict[Keyword, list[tuple[float, Match]]] = defaultdict(list)  # by start of unit
        self._candidates: list[_Candidate] = []
        self._now = 0.0
        self._fired: dict[str, float] = {}  # by rule: when it last did

    @property
    def is_waiting(self) -> bool:
        return bool(self._candidates)

    def feed(self, scored: ScoredUnit, topic: str | None, vocabulary: Vocabulary) -> None:
        signs, users = self._watches.signs, self._watches.users
        if not signs:
            return
        self._now = round(scored.unit.start, 3)
        passage = passage_of(scored.unit, vocabulary, scored.written)
        plain, folded, touched = passage.plain, scored.folded, dict[int, Watch]()
        for keyword in dict.fromkeys(
            k for spelled, sound, k in signs if spelled in plain or sound in folded
        ):
            if hits := spot(keyword, scored.unit, passage, vocabulary):
                match = max(hit.match for hit in hits)  # spelling, if any is
                self._said[keyword].append((self._now, match))
                touched |= {id(w): w for w in users.get(keyword, ()) if keyword in w.query.wanted}
        self._candidates += [
            _Candidate(watch, scored, topic)
            for watch in touched.values()
            if not watch.stations or self._station in watch.stations
        ]

    def alerts(
        self,
        since: float,
        until: float,
        topic: str | None,
        vocabulary: Vocabulary,
        likely: float | None = None,
    ) -> list[AlertEvent]:
        """Given that one story, on that topic, holds the units that start in this time.

        A rule fires once in a story, which for that purpose starts at `likely`.
        """
        alerts, waiting = [], []
        for each in self._candidates:
            unit, (query, rule, _, topics) = each.scored.unit, each.watch
            start, end, match = round(unit.start, 3), round(unit.end, 3), None
            spent = self._fired.get(rule or "", -1) >= (since if likely is None else likely)
            fits = not topics or is_among(topic or each.topic, topics)
            if since <= start < until and fits and not spent:
                match = self._match(query, since, start)
            if match:
                self._fired |= {rule: start} if rule else {}
                text = unit.text or vocabulary.speller.spell(each.scored.morae, None)
                alerts.append(
                    AlertEvent(
                        start=start,
                        end=end,
                        word=query.text,
                        text=text,
                        match=match,
                        rule=rule,
                        topic=topic or each.topic,
                    )
                )
            elif start > self._now - _UNSETTLED:
                waiting.append(each)
        self._candidates = waiting
        return alerts

    def forget(self, before: float) -> None:
        """What was said before this time belongs to no story that is yet to close."""
        self._candidates = [
            each for each in self._candidates if round(each.scored.unit.start, 3) >= before
        ]
        self._fired = {rule: time for rule, time in self._fired.items() if time >= before}
        for said in self._said.values():
            del said[: bisect_left(said, (before,))]

    def _match(self, query: Query, since: float, until: float) -> Match | None:
        said = {}
        for keyword in query.keywords:
            times = self._said[keyword]
            if (last := bisect_left(times, (until, "~")) - 1) >= 0 and times[last][0] >= since:
                said[keyword] = times[last]
        now = [match for k, (time, match) in said.items() if time == until and k in query.wanted]
        if not query.holds(said.__contains__):
            return None
        spelled = query.holds(
            lambda k: k in said and (said[k][1] == "spelling" or k not in query.wanted)
        )
        return "spelling" if spelled and "spelling" in now else "sound"
