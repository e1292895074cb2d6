"""Picks a station up where the journal left it."""

import heapq
import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from radioseg_stream.airtime.features import WINDOW
from radioseg_stream.alerts.watch import Stretch, Watcher
from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.daemon.post import Post
from radioseg_stream.events import (
    AlertEvent,
    BoundaryEvent,
    DeadAirEvent,
    Event,
    GapEvent,
    SegmentEvent,
    StoryEvent,
    UnitEvent,
    story_id,
)
from radioseg_stream.notify.message import compose
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.plumbing import times
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.journal import Journal
from radioseg_stream.store.messages import Message
from radioseg_stream.store.migrations import Positions
from radioseg_stream.store.results import results_of
from radioseg_stream.store.tables import sent_at
from radioseg_stream.stories.summary import Summary
from radioseg_stream.threads.linker import Linker
from radioseg_stream.threads.memory import MEMORY, Threads
from radioseg_stream.topics.scorer import score
from radioseg_stream.topics.spotting import unit_of

_MOST_UNITS, _MOST_LOOSE = 5000, 400  # of a story; and in the longest segment


def unfinished(journal: Journal, station: str, engine: Engine, threads: Threads) -> list[Event]:
    """The events that end what a crash left open: a story or a segment, and dead air."""
    events: list[Event] = []
    vocabulary = engine.vocabulary
    kept = (story.seq for story in journal.latest(station, "story"))
    closed = max([journal.last_closed(station, "story"), *kept])
    for boundary in journal.latest(station, "boundary", after=closed):
        assert isinstance(boundary, BoundaryEvent)
        # The story's first units were sent before the boundary was decided.
        later = journal.latest(station, "unit", _MOST_UNITS, after=boundary.seq)
        decided = datetime.fromisoformat(boundary.wall_time or "").astimezone()
        linker = Linker(threads, partial(_aired, decided, boundary.decided_at), station)
        summary, last = Summary(vocabulary, boundary.time), None
        watcher = Watcher(engine.watch, station, vocabulary, linker)
        linker.feed([boundary])
        for unit in journal.latest(station, "unit", len(later) + 3 * WINDOW):
            if isinstance(unit, UnitEvent) and unit.start >= boundary.time:
                heard = replace(unit_of(unit), phonemes=tuple(unit.phonemes.split()))
                summary.add(last := score(heard, vocabulary, last=last))
                watcher.feed(last, unit.topic)
                linker.feed([unit])
        for alert in journal.latest(station, "alert", _MOST_UNITS):
            if isinstance(alert, AlertEvent):
                watcher.note(alert)
        name = boundary.story or story_id(f"{journal.stream}/{boundary.seq}", boundary.time)
        story = replace(summary.event(summary.topic()), id=name)
        events += linker.feed([*watcher.alerts(Stretch.of(story)), story])
    events = events or _loose(journal, station, engine, threads)
    for silence in journal.latest(
        station, "dead_air", after=journal.last_closed(station, "dead_air")
    ):
        if isinstance(silence, DeadAirEvent) and silence.end is None:
            events.append(DeadAirEvent(start=silence.start, end=_reached(silence)))
    return events


def _loose(journal: Journal, station: str, engine: Engine, threads: Threads) -> list[Event]:
    """The units since the last story or segment are decoded again."""
    kinds, units = ("story", "segment"), journal.latest(station, "unit", _MOST_LOOSE)
    kept = [each for kind in kinds for each in journal.latest(station, kind)]
    closed = max(journal.last_closed(station, kind) for kind in kinds)
    if closed <= max((piece.seq for piece in kept), default=0):  # or a full disk has lost the last
        closed = 0
    since = max(map(_reached, kept), default=0.0)
    loose = [u for u in units if isinstance(u, UnitEvent) and u.start >= since and u.seq > closed]
    if not loose:
        return []
    sent = datetime.fromisoformat(loose[-1].wall_time or "").astimezone()
    linker = Linker(threads, partial(_aired, sent, loose[-1].end), station)
    segmenter = engine.segmenter(f"{journal.stream}/{loose[0].seq}", station, linker)
    events = segmenter.feed_all(map(unit_of, loose)) + segmenter.flush()
    return [event for event in events if event.type in ("boundary", *kinds)]


def recall_threads(path: Path, threads: Threads) -> None:
    """From the stories that later ones may yet be tied to."""
    with closing(EventTable.of_journal(path)) as table:
        since = time.time() - MEMORY
        recent = (results_of(table, name, since).pieces() for name in table.inputs())
        for piece in heapq.merge(*recent, key=lambda piece: max(piece.place)):
            story = piece.event
            if isinstance(story, StoryEvent) and piece.place.row and not threads.recall(story):
                threads.add(story, piece.units)


def post_undelivered(path: Path, journal: Journal, config: DaemonConfig, post: Post) -> None:
    """What an earlier release left in its file of positions."""
    from radioseg_stream.notify.addresses import recipients_of

    latest = (e for name in journal.stations() for e in journal.latest(name, "alert", _MOST_UNITS))
    alerts = sorted(
        (e for e in latest if isinstance(e, AlertEvent) and e.rule), key=lambda e: e.seq
    )
    known = ((name, address) for name, rule in config.rules.items() for address in rule.notify)
    positions = Positions(path, journal.stream, alerts, known)
    for alert in alerts:
        words = compose([alert], [alert.text], "", config.console_link, post.say)
        message = Message.draft(alert.rule or "", alert.word, *words)
        name = post.rule_of(message) or ""
        recipients = [
            recipient
            for number, address in enumerate(config.rules[name].notify if name else (), 1)
            if positions.is_owed(alert, name, address)
            for recipient in recipients_of(address, f"{name}, address {number}")
        ]
        post.post(message._replace(raised=sent_at(alert)), recipients)


def downtime(journal: Journal, station: str, recorded: float) -> GapEvent | None:
    """From the last that is known of the station until now, on the station's own clock."""
    kinds = ("unit", "gap", "dead_air")
    known = [event for kind in kinds for event in journal.latest(station, kind)]
    if not known:
        return None
    last = max(known, key=_reached)
    away = max(0.0, time.time() - datetime.fromisoformat(last.wall_time or "").timestamp())
    start = _reached(last)
    end = round(max(start + away, recorded), 3)
    return GapEvent(start=start, end=end, reason="the daemon was not running")


def last_headline(journal: Journal, station: str) -> str | None:
    stories = (e for e in journal.latest(station, "story") if isinstance(e, StoryEvent))
    return next((story.headline for story in stories), None)


def last_heard(journal: Journal, station: str) -> str | None:
    return next((unit.wall_time for unit in journal.latest(station, "unit")), None)


def _aired(known: datetime, at: float, moment: float) -> str | None:
    return times.later(known, moment - at)


def _reached(event: Event) -> float:
    assert isinstance(event, UnitEvent | GapEvent | DeadAirEvent | StoryEvent | SegmentEvent)
    return event.start if event.end is None else event.end
