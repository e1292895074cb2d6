"""A client's sockets to one publisher."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import zmq
import zmq.asyncio
from zmq.utils.monitor import parse_monitor_message

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, HeartbeatEvent, NotAnEventError, from_json
from radioseg_stream.transport.endpoints import history_endpoint, split_tcp
from radioseg_stream.transport.security import key_pair, public_key

REPLY_TIME = 3.0  # seconds

_MAX_EVENT = 1 << 22  # bytes
_REFUSALS = zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
_HANG_UPS = 3  # in a row; one alone may be a daemon that was stopping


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
            socket.get_monitor_socket(_REFUSALS | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL)
        try:
            socket.connect(endpoint)
        except zmq.ZMQError as error:
            socket.close()
            raise RadiosegError(f"cannot connect to {endpoint}: {error}") from error
        return socket

    async def refusal(self, socket: zmq.asyncio.Socket) -> None:
        """Raises if a SUB socket's keys are refused. Returns if the other end keeps hanging up,
        as a daemon that expects other keys does, but also a tunnel with nothing behind it.
        """
        for _ in range(_HANG_UPS):
            message = parse_monitor_message(await socket.get_monitor_socket().recv_multipart())
            if message["event"] == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
                raise RadiosegError(
                    f"{self.endpoint} refuses this key; add it to the daemon's clients"
                )
            if message["event"] == zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL:
                return  # ZeroMQ does not try again after this

    @contextmanager
    def subscription(self) -> Iterator[zmq.asyncio.Socket]:
        with self.open(zmq.SUB, self.endpoint) as socket, socket.get_monitor_socket():
            try:
                yield socket
            finally:
                socket.disable_monitor()

    async def history(
        self, since: int | None, timeout: float = REPLY_TIME
    ) -> tuple[HeartbeatEvent, list[bytes]] | None:
        """The daemon's state and its next events after `since`; None if it does not answer."""
        with self.open(zmq.REQ, history_endpoint(self.endpoint)) as socket:
            await socket.send(json.dumps({"since": since}).encode())
            if not await socket.poll(int(timeout * 1000)):
                return None
            header, *events = await socket.recv_multipart()
        state = parse(header)
        return (state, events) if isinstance(state, HeartbeatEvent) else None


def parse(frame: bytes) -> Event | None:
    try:
        return from_json(frame)
    except NotAnEventError:
        return None  # whatever sent it is not a publisher of ours
