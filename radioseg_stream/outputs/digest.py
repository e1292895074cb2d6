"""What was in the news over a period, and how often some words were said."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, tzinfo
from functools import cached_property, partial
from typing import Literal

from radioseg_stream.events import Kind, StoryEvent
from radioseg_stream.japanese.query import Query
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.plumbing.times import moment_of
from radioseg_stream.store.archive import Archive, Filters
from radioseg_stream.store.catalogue import Catalogue
from radioseg_stream.store.index import Scope
from radioseg_stream.store.pieces import Piece, air_time
from radioseg_stream.stories.headline import headline_of
from radioseg_stream.stories.leads import Opening

By = Literal["day", "week"]

_NONE = "none"
_DAY = 86400
_MOST_CHANGES = 5  # updates of each thread: its latest
_MOST_ADDED = 4  # sentences of an update that keeps old ones
_ANEW = 0.8  # the share of a report that is new, if it keeps none to speak of
_OUTCOME = re.compile("死亡|亡くな|救助|見つか|逮捕|解除|再開|復旧し|鎮火|新たに")
_TEASER = 20  # characters that may come before a lead
_OPENING, _LONGEST_OPENING = 45, 240  # characters of a story that are shown: at least, and at most
_MOST_PERIODS = 1000  # that are listed though nothing was said in them


@dataclass(frozen=True)
class Change:
    """An update: its lead or what it changed in an old report, and how many more are new."""

    station: str
    aired: str | None
    text: str
    more: int
    story: str


@dataclass(frozen=True)
class ThreadSummary:
    thread: str
    headline: str  # of its latest news in the period, which is `story`
    story: str
    topic: str | None
    seconds: float
    airings: int
    first_station: str  # these two may lie before the period
    first_aired: str | None
    changes: list[Change]
    earlier_changes: int  # that are left out
    lead: str | None  # how `story` begins, unless one of the changes tells that


@dataclass(frozen=True)
class Airtime:
    by: str  # topic, station or query
    name: str
    seconds: float
    stories: int


@dataclass(frozen=True)
class Mentions:
    """Sentences that hold a query's words. `period` is the day, or a week's Monday."""

    query: str
    period: str | None
    station: str
    kind: Kind
    count: int


@dataclass(frozen=True)
class Digest:
    since: str | None
    until: str | None
    threads: list[ThreadSummary]  # by airtime
    more_threads: int
    airtime: list[Airtime]
    periods: list[str]  # all of them, if mentions are counted by day or week
    mentions: list[Mentions]
    notes: list[str]  # on what is left out


def make_digest(
    archive: Archive,
    only: Filters,
    queries: Sequence[str],
    count: int,
    by: By | None = None,
    zone: tzinfo | None = None,
) -> Digest:
    """Of news, unless other kinds are asked for. Queries narrow the threads, and are counted in
    every kind. Days are those of `zone`, or else of this machine.
    """
    catalogue, asked = archive.catalogue, [archive.query(text) for text in dict.fromkeys(queries)]
    notes = archive.notes(scope := archive.scope(**only))
    if scope.since is None and scope.until is None and by is None:
        scope = replace(scope, since=_last_day(catalogue))
    news = replace(scope, kinds=only.get("kinds") or ["news"], must_begin=True)
    airtime = [*_totals(catalogue, news, "topic"), *_totals(catalogue, news, "station")]
    mentions, wanted = list[Mentions](), set[str]()
    for query in asked:
        total, counts = _mentions(catalogue, scope, query, by, zone, wanted)
        airtime, mentions = [*airtime, total], mentions + counts
    threads = _totals(catalogue, news, "thread")
    threads = [
        each for each in threads if each.name != _NONE and (each.name in wanted or not asked)
    ]
    since, until = _period(catalogue, scope, zone)
    return Digest(
        since.isoformat(timespec="seconds") if since else None,
        until.isoformat(timespec="seconds") if until else None,
        [_summary(catalogue, news, each) for each in threads[:count]],
        max(0, len(threads) - count),
        airtime,
        _periods(since, until, by, mentions) if by else [],
        mentions,
        notes,
    )


def _mentions(
    catalogue: Catalogue,
    scope: Scope,
    query: Query,
    by: By | None,
    zone: tzinfo | None,
    threads: set[str],
) -> tuple[Airtime, list[Mentions]]:
    """The threads that have it are added to `threads`."""
    counts, lengths = Counter[tuple[str, str, Kind]](), []
    for held in catalogue.entries(scope, query):
        if hits := catalogue.hits(held, query, scope):
            lengths.append(hits[0].piece.end - hits[0].piece.start)
            threads.add(getattr(hits[0].piece, "thread", None) or hits[0].piece.id)
        for hit in hits:
            moment = (aired := moment_of(hit.aired)) and aired.astimezone(zone)
            counts[str(_beginning(moment, by)) if moment and by else "", hit.station, hit.kind] += 1
    return Airtime("query", query.text, round(sum(lengths), 1), len(lengths)), [
        Mentions(query.text, period or None, station, kind, count)
        for (period, station, kind), count in sorted(counts.items())
    ]


def _beginning(moment: datetime, by: By) -> date:
    day = moment.date()
    return day - timedelta(days=day.weekday() * (by == "week"))


def _periods(
    since: datetime | None, until: datetime | None, by: By, mentions: list[Mentions]
) -> list[str]:
    periods, step = {each.period for each in mentions if each.period}, 7 if by == "week" else 1
    if since and until:
        first, last = _beginning(since, by), _beginning(until - timedelta(seconds=1), by)
        days = range(0, (last - first).days + 1, step)
        periods.update(str(first + timedelta(days=n)) for n in days if len(days) <= _MOST_PERIODS)
    return sorted(periods)


def _period(catalogue: Catalogue, scope: Scope, zone: tzinfo | None) -> list[datetime | None]:
    """As it was asked for, or else as far as the pieces reach."""
    ends = zip((scope.since, scope.until), catalogue.reach(scope), strict=True)
    times = (own if given is None else given for given, own in ends)
    return [
        None if time is None else datetime.fromtimestamp(time).astimezone(zone) for time in times
    ]


def _last_day(catalogue: Catalogue) -> float | None:
    """When the last 24 hours of journals begin. Other sources are taken whole."""
    latest = next((air_time(held.entry.event) for held in catalogue.entries(Scope())), None)
    return latest - _DAY if latest and all(e.is_journal for e in catalogue.libraries) else None


def _totals(
    catalogue: Catalogue, scope: Scope, by: Literal["station", "topic", "thread"]
) -> list[Airtime]:
    totals: dict[str, tuple[float, int]] = defaultdict(lambda: (0.0, 0))
    for key, seconds, stories in catalogue.airtime(scope, by):
        name = key or _NONE
        totals[name] = totals[name][0] + seconds, totals[name][1] + stories
    found = (Airtime(by, name, round(seconds, 1), n) for name, (seconds, n) in totals.items())
    return sorted(found, key=lambda each: (-each.seconds, each.name))


def _summary(catalogue: Catalogue, scope: Scope, total: Airtime) -> ThreadSummary:
    def stories(within: Scope) -> Iterator[_Story]:
        for held in catalogue.entries(replace(within, thread=total.name)):
            if isinstance(event := catalogue.event(held), StoryEvent):
                yield _Story(event, partial(catalogue.piece, held))

    whole = list(stories(Scope()))
    first = min(whole, key=lambda each: (each.time, each.event.relation != "first"))
    inside = list(stories(scope)) or [first]
    news = [each for each in inside if each.event.relation != "repeat"] or inside
    leading = (each for each in news if each.has_new_lead() and not each.is_stale(whole))
    lead, updates = next(leading, news[0]), [each for each in inside if each.event.new]
    since = (each for each in updates if each.time >= lead.time and not each.has_new_lead())
    latest = lead.event
    added = _gist([sentence for each in since for sentence in reversed(each.event.new or [])])
    headline = " → ".join(filter(None, (latest.headline, added)))
    shown = updates[:_MOST_CHANGES]
    return ThreadSummary(
        *(total.name, headline, latest.id, latest.topic, total.seconds, total.stories),
        *(first.event.station, first.event.aired),
        [each.change() for each in reversed(shown)],
        len(updates) - len(shown),
        None if lead in shown else lead.opening(),
    )


def _gist(sentences: list[str]) -> str:
    """Of the latest that tells how things turned out, or else of the latest."""
    first = sorted(sentences, key=lambda each: not _OUTCOME.search(each))[:1]
    return headline_of(list(map(Opening, first)))


class _Story:
    """Its text is read only if it must be."""

    def __init__(self, event: StoryEvent, piece: Callable[[], Piece]) -> None:
        self.event, self._piece, self._new = event, piece, event.new or []
        self.time = air_time(event) or math.inf

    @cached_property
    def _text(self) -> str:
        return self._piece().whole.text or ""

    def opening(self) -> str | None:
        """Whole sentences, so that what a headline leaves out or a teaser withholds is there."""
        said = ""
        for sentence in SENTENCE.findall(self._text[:_LONGEST_OPENING]):
            said += sentence * (len(said) < _OPENING)
        return said + "…" * (len(said) == _LONGEST_OPENING) or None

    def has_new_lead(self) -> bool:
        return not (self._new and self._text) or 0 <= self._text.find(self._new[0]) <= _TEASER

    def is_stale(self, thread: Sequence["_Story"]) -> bool:
        """Its lead is news only because another station has said it, and has since revised it."""
        return any(
            self._new[0] in (each._text if each.event.relation == "first" else each._new)
            for each in (thread if self._new else ())
            if each.time < self.time and each.event.station != self.event.station
        )

    def change(self) -> Change:
        """A lead sums up a report that is written anew. In an old one, any change may matter."""
        is_anew = self.has_new_lead() and len("".join(self._new)) > _ANEW * len(self._text)
        count, event = 1 if is_anew else _MOST_ADDED, self.event
        shown, rest = self._new[:count], self._new[count:]
        return Change(event.station, event.aired, "".join(shown), len(rest), event.id)
