"""What was in the news over a period."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from radioseg_stream.events import StoryEvent
from radioseg_stream.store.archive import Archive, Filters
from radioseg_stream.store.catalogue import Catalogue
from radioseg_stream.store.index import Scope
from radioseg_stream.store.pieces import air_time

_NONE = "none"
_DAY = 86400
_MOST_CHANGES = 5  # sentences for each thread: its latest


@dataclass(frozen=True)
class Change:
    station: str
    aired: str | None
    text: str


@dataclass(frozen=True)
class ThreadSummary:
    thread: str
    headline: str
    topic: str | None
    seconds: float
    airings: int
    first_station: str  # these two may lie before the period
    first_aired: str | None
    changes: list[Change]


@dataclass(frozen=True)
class Airtime:
    by: str  # topic, station or query
    name: str
    seconds: float
    stories: int


@dataclass(frozen=True)
class Digest:
    threads: list[ThreadSummary]  # by airtime
    more_threads: int
    airtime: list[Airtime]


def make_digest(archive: Archive, only: Filters, queries: Sequence[str], count: int) -> Digest:
    """Of news, unless other kinds are asked for. A query is counted in every kind."""
    catalogue, asked = archive.catalogue, [archive.query(text) for text in queries]
    scope = replace(archive.scope(**only), must_begin=True)
    archive.notes(scope)
    if scope.since is None and scope.until is None:
        scope = replace(scope, since=_last_day(catalogue))
    news = replace(scope, kinds=only.get("kinds") or ["news"])
    airtime = [*_totals(catalogue, news, "topic"), *_totals(catalogue, news, "station")]
    for query in asked:
        found = (h for h in catalogue.entries(scope, query) if catalogue.hits(h, query, scope))
        lengths = [held.entry.event.end - held.entry.event.start for held in found]
        airtime.append(Airtime("query", query.text, round(sum(lengths), 1), len(lengths)))
    threads = [each for each in _totals(catalogue, news, "thread") if each.name != _NONE]
    return Digest(
        [_summary(catalogue, news, each) for each in threads[:count]],
        max(0, len(threads) - count),
        airtime,
    )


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
    def stories(within: Scope) -> Iterator[StoryEvent]:
        found = catalogue.entries(replace(within, thread=total.name))
        return (event for held in found if isinstance(event := catalogue.event(held), StoryEvent))

    first = min(stories(Scope()), key=lambda e: (air_time(e) or 0, e.relation != "first"))
    changes = (
        Change(e.station, e.aired, text) for e in stories(scope) for text in reversed(e.new or ())
    )
    return ThreadSummary(
        total.name,
        first.headline,
        first.topic,
        total.seconds,
        total.stories,
        first.station,
        first.aired,
        list(islice(changes, _MOST_CHANGES))[::-1],
    )
