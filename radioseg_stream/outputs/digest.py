"""What was in the news over a period."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from radioseg_stream.japanese.query import Query
from radioseg_stream.store import search
from radioseg_stream.store.index import Scope
from radioseg_stream.store.library import Library
from radioseg_stream.store.results import air_time
from radioseg_stream.topics.vocabulary import Vocabulary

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


def make_digest(
    libraries: Sequence[Library],
    scope: Scope,
    queries: Sequence[Query],
    vocabulary: Vocabulary,
    count: int,
) -> Digest:
    if scope.since is None and scope.until is None:
        scope = replace(scope, since=_last_day(libraries))
    airtime = [each for by in ("topic", "station") for each in _totals(libraries, scope, by)]
    for query in queries:
        lengths = [
            f.entry.event.end - f.entry.event.start
            for f in search.by_words(libraries, query, scope, vocabulary)
        ]
        airtime.append(Airtime("query", query.text, round(sum(lengths), 1), len(lengths)))
    threads = _totals(libraries, scope, "thread")
    return Digest(
        [_summary(libraries, scope, each) for each in threads[:count]],
        max(0, len(threads) - count),
        airtime,
    )


def _last_day(libraries: Sequence[Library]) -> float | None:
    """When the last 24 hours of journals begin. Other sources are taken whole."""
    latest = next((entry.at for _, entry in search.entries(libraries, Scope())), None)
    return latest - _DAY if latest and all(each.is_journal for each in libraries) else None


def _totals(libraries: Sequence[Library], scope: Scope, by: str) -> list[Airtime]:
    totals: dict[str, tuple[float, int]] = defaultdict(lambda: (0.0, 0))
    for library in libraries:
        for key, (seconds, stories) in library.index.airtime(scope, by).items():
            name = key or "none"
            totals[name] = totals[name][0] + seconds, totals[name][1] + stories
    found = (Airtime(by, name, round(seconds, 1), n) for name, (seconds, n) in totals.items())
    return sorted(found, key=lambda each: (-each.seconds, each.name))


def _summary(libraries: Sequence[Library], scope: Scope, total: Airtime) -> ThreadSummary:
    whole = (entry.event for _, entry in search.entries(libraries, Scope(thread=total.name)))
    first = min(whole, key=lambda event: (air_time(event) or 0, event.relation != "first"))
    within = (
        entry.event for _, entry in search.entries(libraries, replace(scope, thread=total.name))
    )
    changes = (Change(e.station, e.aired, text) for e in within for text in reversed(e.new or ()))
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
