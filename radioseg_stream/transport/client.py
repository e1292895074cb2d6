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
from typing import Literal

import zmq
import zmq.asyncio

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import (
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
from radioseg_stream.transport.endpoints import DEFAULT_ENDPOINT, history_endpoint, split_tcp
from radioseg_stream.transport.security import key_pair, public_key

SILENCE_LIMIT = 10.0  # seconds without a heartbeat, after which a daemon counts as lost

_MAX_EVENT = 1 << 22
_REPLY_TIME = 3.0


class Connection:
    """One publisher, and the keys for it."""

    def __init__(
        self, endpoint: str, key: Path | None = None, server_key: Path | None = None
    ) -> None:
        if bool(key) != bool(server_key):
            raise RadiosegError("a client's key and the server's key go together; give both")
        split_tcp(endpoint)
        self.endpoint = endpoint
        self._keys = (*key_pair(key), public_key(server_key)) if key and server_key else None

    def open(self, kind: int, endpoint: str) -> zmq.asyncio.Socket:
        socket = zmq.asyncio.Context.instance().socket(kind)
        socket.linger, socket.maxmsgsize, socket.ipv6 = 0, _MAX_EVENT, "[" in endpoint
        if self._keys:
            socket.curve_publickey, socket.curve_secretkey, socket.curve_serverkey = self._keys
        if kind == zmq.SUB:
            socket.subscribe(b"")
        try:
            socket.connect(endpoint)
        except zmq.ZMQError as error:
            socket.close()
            raise RadiosegError(f"cannot connect to {endpoint}: {error}") from error
        return socket

    async def history(
        self, since: int | None, timeout: float = _REPLY_TIME
    ) -> tuple[HeartbeatEvent, list[bytes]] | None:
        """The daemon's state and its next events after `since`; None if it does not answer."""
        with self.open(zmq.REQ, history_endpoint(self.endpoint)) as socket:
            await socket.send(json.dumps({"since": since}).encode())
            if not await socket.poll(int(timeout * 1000)):
                return None
            header, *events = await socket.recv_multipart()
        state = _parse(header)
        return (state, events) if isinstance(state, HeartbeatEvent) else None


def _parse(frame: bytes) -> Event | None:
    try:
        return from_json(frame)
    except NotAnEventError:
        return None  # whatever sent it is not a publisher of ours


class _Follower:
    def __init__(self, connection: Connection, since: int | None, silence_limit: float) -> None:
        self._connection, self._silence_limit = connection, silence_limit
        self._cursor = since  # the last event delivered
        self._stream: str | None = None  # the identity of the daemon's journal
        self._replayed: int | None = None  # the last event of a replay
        self._lost = False
        self._ask_again_at = 0.0  # set while history does not answer

    async def events(self) -> AsyncGenerator[Event, None]:
        if self._cursor is not None and (reply := await self._connection.history(None, 0.2)):
            async for delivered in self._receive(reply[0]):  # no need to wait for a heartbeat
                yield delivered
        while True:
            # A new socket after a daemon falls silent: its connection may have died without a word.
            with self._connection.open(zmq.SUB, self._connection.endpoint) as socket:
                while True:
                    if await socket.poll(int(self._silence_limit * 1000)):
                        if event := _parse((await socket.recv_multipart())[-1]):
                            async for delivered in self._receive(event):
                                yield delivered
                    elif self._stream is not None and self._replayed is None:
                        break
            if not self._lost:
                self._lost = True
                yield self._notice("lost")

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
            behind |= event.seq <= self._cursor
        if behind and time.monotonic() >= self._ask_again_at:
            async for found in self._catch_up():
                yield found
        if beat:
            yield event
        elif event.seq == self._cursor + 1:
            self._cursor = event.seq
            yield event

    async def _catch_up(self) -> AsyncGenerator[Event, None]:
        """If history does not answer, a later event or heartbeat brings us here again."""
        assert self._cursor is not None
        while reply := await self._connection.history(self._cursor):
            state, frames = reply
            replaced = self._stream not in (None, state.stream) or state.seq < self._cursor
            self._stream = state.stream
            if replaced:
                self._cursor = 0
                yield self._notice("reset")
                continue
            for frame in frames:
                seq = json.loads(frame)["seq"]
                if seq > self._cursor + 1:
                    yield self._missed(self._cursor + 1, seq - 1, "expired")
                self._cursor = seq
                if event := _parse(frame):
                    yield event
            if not frames and state.seq > self._cursor:
                yield self._missed(self._cursor + 1, state.seq, "expired")
                self._cursor = state.seq
            if self._cursor >= state.seq:
                self._ask_again_at = 0.0
                return
        if not self._ask_again_at:
            yield self._notice("no_history")
        self._ask_again_at = time.monotonic() + _REPLY_TIME

    def _missed(self, first: int, last: int, reason: str) -> Event:
        return MissedEvent(endpoint=self._connection.endpoint, first=first, seq=last, reason=reason)

    def _notice(self, state: Literal["lost", "restored", "reset", "no_history"]) -> Event:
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
        facts = [(event.type, self.types), (event.station, self.stations)]
        if isinstance(event, UnitEvent | StoryEvent):
            facts.append((event.topic or "", self.topics))
        elif isinstance(event, BoundaryEvent):
            facts.append((event.to_topic or "", self.topics))
        return all(fact in choice for fact, choice in facts if choice)


def _one_each(values: Sequence[object], endpoints: Sequence[str], what: str) -> None:
    if len(values) not in (1, len(endpoints)):
        raise RadiosegError(f"give one {what} for all endpoints, or one for each")


async def subscribe(
    *endpoints: str,
    since: int | Sequence[int] | None = None,
    stations: Collection[str] = (),
    types: Collection[str] = (),
    topics: Collection[str] = (),
    key: Path | None = None,
    server_key: Path | Sequence[Path] | None = None,
    silence_limit: float = SILENCE_LIMIT,
) -> AsyncGenerator[Event, None]:
    """Follow one or more publishers for ever, from now or from after the event numbered `since`.

    Heartbeats are delivered only if `types` names them.
    `missed` and `connection` notices always are.
    """
    endpoints = endpoints or (DEFAULT_ENDPOINT,)
    cursors = [since] if since is None or isinstance(since, int) else list(since)
    keys = [server_key] if server_key is None or isinstance(server_key, Path) else list(server_key)
    _one_each(cursors, endpoints, "since")
    _one_each(keys, endpoints, "server key")
    followers = [
        _Follower(
            Connection(endpoint, key, keys[i % len(keys)]), cursors[i % len(cursors)], silence_limit
        )
        for i, endpoint in enumerate(endpoints)
    ]
    wanted = Filter(stations, types, topics)
    merged: asyncio.Queue[Event | Exception] = asyncio.Queue(64)

    async def follow(follower: _Follower) -> None:
        try:
            async with aclosing(follower.events()) as events:
                async for event in events:
                    if wanted(event):
                        await merged.put(event)
        except Exception as error:
            await merged.put(error)

    tasks = [asyncio.create_task(follow(follower), name="follow") for follower in followers]
    try:
        while not isinstance(item := await merged.get(), Exception):
            yield item
        raise item
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
