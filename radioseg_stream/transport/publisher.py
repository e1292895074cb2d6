"""Sends events as two frames: `TYPE/STATION/`, then the JSON."""

import asyncio
import time

import zmq

from radioseg_stream.events import Event, to_json
from radioseg_stream.plumbing.logs import log
from radioseg_stream.transport.security import Server

_JOIN_TIME = 0.6  # seconds; a waiting subscriber tries to connect every 0.1 to 0.2 s
_PATIENCE = 30.0


def frames(event: Event) -> list[bytes]:
    return [f"{event.type}/{event.station}/".encode(), to_json(event).encode()]


class LivePublisher:
    """Never waits. A subscriber that falls behind loses events, and asks history for them."""

    def __init__(self, server: Server, endpoint: str) -> None:
        self._socket: zmq.Socket[bytes] = zmq.Socket.shadow(
            server.bind(zmq.PUB, endpoint, linger=1000, sndhwm=5000)
        )

    def send(self, event: Event) -> None:
        self._socket.send_multipart(frames(event))


class ReplayPublisher:
    """A replay has no history, so it lets subscribers join first and then goes at their pace."""

    def __init__(self, server: Server, endpoint: str) -> None:
        bound = server.bind(zmq.XPUB, endpoint, linger=int(_PATIENCE * 1000), xpub_nodrop=1)
        self._socket: zmq.Socket[bytes] = zmq.Socket.shadow(bound)
        self._ready_at = time.monotonic() + _JOIN_TIME
        self._joined = False

    async def send(self, event: Event) -> None:
        if not self._joined:
            await asyncio.sleep(max(_JOIN_TIME / 3, self._ready_at - time.monotonic()))
            self._joined = True
        deadline = time.monotonic() + _PATIENCE
        while True:
            while self._socket.poll(0):  # subscriptions, which take effect once they are read
                self._socket.recv()
            try:
                self._socket.send_multipart(frames(event), zmq.NOBLOCK)
            except zmq.Again:
                if time.monotonic() > deadline:
                    log.warning("a subscriber has read nothing for 30 s and will miss events")
                    self._socket.xpub_nodrop = 0
                    self.hurry()
                await asyncio.sleep(0.005)
            else:
                return

    def hurry(self) -> None:
        """Do not wait long for slow subscribers on the way out."""
        self._socket.linger = 1000
