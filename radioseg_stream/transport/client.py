"""A subscriber that sees each event once and in order, or is told which ones it cannot have.

Live events are only a fast path. The client keeps the number of the last event it delivered, and
whenever a live event or a heartbeat shows that there is more in between, it asks history.
It subscribes to everything and filters afterwards, because holes show only in the whole sequence.
"""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Collection, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import zmq
import zmq.asyncio

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import (
    AlertEvent,
    BoundaryEvent,
    ConnectionEvent,
    Event,
    HeartbeatEvent,
    MissedEvent,
    NotAnEventError,
    StoryEvent,
    UnitEvent,
    from_json,
)
from radioseg_stream.plumbing.iterators import Resumable
from radioseg_stream.topic_names import is_among, refuse_unknown
from radioseg_stream.transport.connection import REPLY_TIME, Connection, parse
from radioseg_stream.transport.endpoints import DEFAULT_ENDPOINT
from radioseg_stream.transport.positions import position, remember

SILENCE_LIMIT = 10.0  # seconds without a heartbeat, after which a daemon counts as lost

_QUEUED = 64  # events
_FIRST_LOOK = 0.2  # seconds; a daemon that is up answers in this time
_GONE = "expired, or lost to the journal"


class _Subscription:
    def __init__(
        self, connection: Connection, since: int | str | None, silence_limit: float
    ) -> None:
        self._connection, self._silence_limit = connection, silence_limit
        # The last event delivered, and the journal in which the caller's number counts.
        self._expected, self._cursor = position(connection.endpoint, since)
        self._stream: str | None = None  # the identity of the daemon's journal
        self._replayed: int | None = None  # the last event of a replay
        self._lost = False
        self._ask_again_at = 0.0  # set while history does not answer

    async def events(self) -> AsyncGenerator[Event, None]:
        if self._cursor is not None and (
            reply := await self._connection.history(None, _FIRST_LOOK)
        ):
            async for delivered in self._receive(reply[0]):  # no need to wait for a heartbeat
                yield delivered
        while True:
            # A new socket after a daemon falls silent: its connection may have died without a word.
            with self._connection.subscription() as socket:
                async with aclosing(self._listen(socket)) as events:
                    async for event in events:
                        yield event
            if not self._lost:
                self._lost = True
                yield self._notice("lost")

    async def _listen(self, socket: zmq.asyncio.Socket) -> AsyncGenerator[Event, None]:
        """Until a daemon that has been heard falls silent."""
        refusal: asyncio.Task[None] | None = asyncio.create_task(self._connection.refusal(socket))
        try:
            while True:
                if refusal is not None:  # until the first event
                    arrival = asyncio.ensure_future(socket.poll(int(self._silence_limit * 1000)))
                    waits: list[asyncio.Future[Any]] = [refusal, arrival]
                    await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
                    if refusal.done():
                        refusal.result()
                        yield self._notice("refused")
                    elif not arrival.result():
                        if self._stream is not None:
                            return
                        continue
                    refusal.cancel()
                    refusal = None
                if await socket.poll(int(self._silence_limit * 1000)):
                    if event := parse((await socket.recv_multipart())[-1]):
                        async for delivered in self._receive(event):
                            yield delivered
                elif self._stream is not None and self._replayed is None:
                    return
        finally:
            if refusal is not None:
                refusal.cancel()

    async def _receive(self, event: Event) -> AsyncGenerator[Event, None]:
        if event.wall_time is None:  # from a replay, which has no history
            last = self._replayed if self._replayed is not None else self._cursor
            if last is not None and event.seq > last + 1:
                yield self._missed(last + 1, event.seq - 1, "a replay keeps no history")
            self._replayed = event.seq
            yield event
            return
        self._replayed = None
        if self._lost:
            self._lost = False
            yield self._notice("restored")
        beat = isinstance(event, HeartbeatEvent)
        if self._cursor is None:
            self._cursor = event.seq - (not beat)
        behind = event.seq - (not beat) > self._cursor
        if isinstance(event, HeartbeatEvent):
            # A heartbeat may have queued while we caught up, so only history can confirm a reset.
            behind |= event.stream != self._stream
        elif self._stream is None:
            behind = True
        else:
            behind |= event.stream not in (None, self._stream)
        if behind and time.monotonic() >= self._ask_again_at:
            async for found in self._catch_up():
                yield found
        if beat:
            yield event
        elif event.seq == self._cursor + 1 and self._stream in (None, event.stream or self._stream):
            self._cursor = event.seq
            yield event

    async def _catch_up(self) -> AsyncGenerator[Event, None]:
        """If history does not answer, a later event or heartbeat brings us here again."""
        assert self._cursor is not None
        while reply := await self._connection.history(self._cursor):
            state, frames = reply
            known = self._stream or self._expected
            replaced = known not in (None, state.stream) or state.seq < self._cursor
            if self._stream != state.stream:
                remember(self._connection.endpoint, state.stream)
            self._stream = state.stream
            if replaced:
                self._cursor = 0
                yield self._notice("reset")
                continue
            for frame in frames:
                seq = json.loads(frame)["seq"]
                if seq > self._cursor + 1:
                    yield self._missed(self._cursor + 1, seq - 1, _GONE)
                self._cursor = seq
                try:
                    if event := from_json(frame):
                        yield event
                except NotAnEventError:
                    yield self._missed(seq, seq, "damaged")
            if not frames and state.seq > self._cursor:
                yield self._missed(self._cursor + 1, state.seq, _GONE)
                self._cursor = state.seq
            if self._cursor >= state.seq:
                self._ask_again_at = 0.0
                return
        if not self._ask_again_at:
            yield self._notice("no_history")
        self._ask_again_at = time.monotonic() + REPLY_TIME

    def _missed(self, first: int, last: int, reason: str) -> Event:
        return MissedEvent(endpoint=self._connection.endpoint, first=first, seq=last, reason=reason)

    def _notice(
        self, state: Literal["lost", "restored", "reset", "no_history", "refused"]
    ) -> Event:
        return ConnectionEvent(
            endpoint=self._connection.endpoint, state=state, seq=self._cursor or 0
        )


@dataclass(frozen=True)
class Filter:
    """An empty choice lets everything through. `topics` applies to events that have a topic."""

    stations: Collection[str]
    types: Collection[str]
    topics: Collection[str]

    def __call__(self, event: Event) -> bool:
        if isinstance(event, MissedEvent | ConnectionEvent):
            return True
        if isinstance(event, HeartbeatEvent):
            return event.type in self.types
        if self.topics and isinstance(event, UnitEvent | StoryEvent | AlertEvent | BoundaryEvent):
            topic = event.to_topic if isinstance(event, BoundaryEvent) else event.topic
            if not is_among(topic, self.topics):
                return False
        if self.topics and event.type == "segment":
            return False
        facts = [(event.type, self.types), (event.station, self.stations)]
        return all(fact in choice for fact, choice in facts if choice)


def _one_each(values: Sequence[object], endpoints: Sequence[str], what: str) -> None:
    if len(values) not in (1, len(endpoints)):
        raise RadiosegError(f"give one {what} for all endpoints, or one for each")


def subscribe(
    *endpoints: str,
    since: int | str | Sequence[int | str] | None = None,
    stations: Collection[str] = (),
    types: Collection[str] = (),
    topics: Collection[str] = (),
    key: Path | None = None,
    server_key: Path | Sequence[Path] | None = None,
    silence_limit: float = SILENCE_LIMIT,
) -> AsyncGenerator[Event, None]:
    """Follow one or more publishers for ever, from now or from after the event numbered `since`.

    `since` may also be `f"{event.stream}:{event.seq}"`, which says in which journal it counts.
    Heartbeats are delivered only if `types` names them.
    `missed` and `connection` notices always are.
    """
    endpoints = endpoints or (DEFAULT_ENDPOINT,)
    cursors = [since] if since is None or isinstance(since, int | str) else list(since)
    keys = [server_key] if server_key is None or isinstance(server_key, Path) else list(server_key)
    _one_each(cursors, endpoints, "since")
    _one_each(keys, endpoints, "server key")
    subscriptions = [
        _Subscription(
            Connection(endpoint, key, keys[i % len(keys)]), cursors[i % len(cursors)], silence_limit
        )
        for i, endpoint in enumerate(endpoints)
    ]
    return Resumable(_merged(subscriptions, Filter(stations, types, topics)))


def _topics_in(event: Event) -> list[str]:
    if isinstance(event, HeartbeatEvent):
        return event.topics
    return list(event.scores) if isinstance(event, UnitEvent) else []


async def _merged(
    subscriptions: list[_Subscription], wanted: Filter
) -> AsyncGenerator[list[Event], None]:
    merged: asyncio.Queue[Event | Exception] = asyncio.Queue(_QUEUED)

    known: dict[_Subscription, list[str]] = {}  # each publisher's topics

    async def follow(subscription: _Subscription) -> None:
        try:
            async with aclosing(subscription.events()) as events:
                async for event in events:
                    if (
                        wanted.topics
                        and subscription not in known
                        and (topics := _topics_in(event))
                    ):
                        known[subscription] = topics
                        if len(known) == len(subscriptions):
                            refuse_unknown(
                                wanted.topics, [t for each in known.values() for t in each]
                            )
                    if wanted(event):
                        await merged.put(event)
        except Exception as error:
            await merged.put(error)

    tasks = [
        asyncio.create_task(follow(subscription), name="follow") for subscription in subscriptions
    ]
    try:
        while True:
            items = [await merged.get(), *(merged.get_nowait() for _ in range(merged.qsize()))]
            yield [item for item in items if not isinstance(item, Exception)]
            for error in (item for item in items if isinstance(item, Exception)):
                raise error
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
