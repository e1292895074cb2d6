"""Everything the daemon says: journalled events and messages, heartbeats, and history."""

import asyncio
import json
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import zmq

from radioseg_stream.daemon.followers import Follower, Handler
from radioseg_stream.daemon.post import Post
from radioseg_stream.events import Event, HeartbeatEvent, StationStatus, to_json
from radioseg_stream.formats.text import json_object
from radioseg_stream.plumbing.logs import log
from radioseg_stream.store.journal import Journal, wall_time
from radioseg_stream.transport.endpoints import history_endpoint
from radioseg_stream.transport.publisher import LivePublisher
from radioseg_stream.transport.security import Server

T = TypeVar("T")

HEARTBEAT = 1.0  # seconds
_PAGE = 500  # events in one answer
_MAX_REQUEST = 4096
_EXPIRE_EVERY = 60.0  # seconds


class Outbox:
    def __init__(
        self,
        server: Server,
        endpoint: str,
        journal: Journal,
        post: Post,
        statuses: Callable[[], dict[str, StationStatus]],
        topics: list[str],
        faults: Callable[[], dict[str, str]],
    ) -> None:
        self._post, self._topics, self._faults = post, topics, faults
        self._journal, self._statuses = journal, statuses
        self._publisher = LivePublisher(server, endpoint)
        self._history = server.bind(
            zmq.ROUTER, history_endpoint(endpoint), maxmsgsize=_MAX_REQUEST, sndhwm=4, rcvhwm=16
        )
        self._disk = ThreadPoolExecutor(1, "journal")
        self._in_order = asyncio.Lock()
        self.published = journal.last_seq
        self._error: str | None = None
        self._followers: list[Follower] = []
        self.last_beat = self.heartbeat()  # for other threads

    def follow(self, name: str, handle: Handler) -> None:
        """From now on."""

        def read(after: int) -> list[tuple[int, str]]:
            return self._disk.submit(self._journal.after, after, _PAGE).result()

        self._followers.append(Follower(name, handle, read, self.published))

    async def followed(self) -> None:
        """Wait until every follower has had every event."""
        for follower in self._followers:
            await follower.caught_up()

    async def on_disk(self, work: Callable[[], T]) -> T:
        """In the one thread that may use the journal."""
        return await asyncio.get_running_loop().run_in_executor(self._disk, work)

    async def send(self, events: Sequence[Event]) -> None:
        async with self._in_order:
            rows = self._post.take(events)
            for event in await self.on_disk(lambda: self._journal.append(events, rows)):
                self.published = event.seq
                self._publisher.send(event)
            self._post.saved()
            for follower in self._followers:
                follower.wake(self.published)
            if self._journal.error != self._error:
                if error := self._journal.error:
                    log.error("cannot write the journal; publishing goes on", error=error)
                else:
                    log.info("the journal is being written again")
                self._error = error

    def heartbeat(self) -> HeartbeatEvent:
        stuck = {each.name: fault for each in self._followers if (fault := each.fault)}
        return HeartbeatEvent(
            seq=self.published,
            wall_time=wall_time(time.time()),
            stream=self._journal.stream,
            stations=self._statuses(),
            journal_error=self._error,
            topics=self._topics,
            faults=self._faults() | self._post.faults() | stuck,
            undelivered=self._post.undelivered(),
        )

    async def beat(self) -> None:
        while True:
            self.last_beat = self.heartbeat()
            self._publisher.send(self.last_beat)
            await asyncio.sleep(HEARTBEAT)

    async def check(self) -> None:
        """Notices a deleted journal, and writes what a full disk refused."""
        while True:
            await self.send([])
            await asyncio.sleep(HEARTBEAT)

    async def tidy(self, retention: float) -> None:
        while True:
            while await self.on_disk(lambda: self._journal.expire(retention)):
                pass
            await asyncio.sleep(min(_EXPIRE_EVERY, max(retention / 2, 0.2)))

    async def serve_history(self) -> None:
        while True:
            *envelope, request = await self._history.recv_multipart()
            try:
                answer = await self._answer(json_object(request.decode()).get("since"))
            except (ValueError, sqlite3.Error) as error:
                answer = [json.dumps({"error": str(error)})]
            await self._history.send_multipart([*envelope[:4], *(part.encode() for part in answer)])
            await asyncio.sleep(0)  # a flood of requests must not keep the loop to itself

    async def _answer(self, since: object) -> list[str]:
        # Taken first, so that an empty page proves that everything up to its `seq` has expired.
        state = to_json(self.heartbeat())
        if since is None:
            return [state]
        if type(since) is not int or not 0 <= since < 1 << 63:
            raise ValueError("since must be the number of an event, or 0")
        page = await self.on_disk(lambda: self._journal.after(since, _PAGE))
        return [state, *(line for _, line in page)]

    def close(self) -> None:
        for follower in self._followers:
            follower.close()
        self._disk.shutdown()
