"""ZeroMQ addresses, and binding to them safely."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import zmq

from radioseg_stream.errors import RadiosegError

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5556"

_TCP = re.compile(r"tcp://(\[[0-9a-fA-F:.]+\]|[\w.*-]+):(\d{1,5})")


def split_tcp(endpoint: str) -> tuple[str, int] | None:
    """The host and port; None for an ipc:// endpoint."""
    if endpoint.startswith("ipc://") and len(endpoint) > 6:
        return None
    match = _TCP.fullmatch(endpoint)
    if not match or not 0 < int(match[2]) < 65536:
        raise RadiosegError(f"an endpoint looks like {DEFAULT_ENDPOINT} or ipc:///path/to/socket")
    return "127.0.0.1" if match[1] == "localhost" else match[1], int(match[2])


def history_endpoint(endpoint: str) -> str:
    """Where the daemon that publishes at `endpoint` serves history: the next port."""
    address = split_tcp(endpoint)
    return f"{endpoint}.history" if address is None else f"tcp://{address[0]}:{address[1] + 1}"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def require_protection(endpoints: Iterable[str], protected: bool) -> None:
    for endpoint in endpoints:
        address = split_tcp(endpoint)
        if address and not is_loopback(address[0]) and not protected:
            raise RadiosegError(
                f"{endpoint} can be reached from other machines. Give a key and the allowed "
                "clients (see radioseg keygen), or set insecure to serve anyone unencrypted"
            )


def bind(zmq_socket: "zmq.Socket[Any]", endpoint: str) -> None:
    address = split_tcp(endpoint)
    if address is None:
        _refuse_taken_path(endpoint)
    else:
        zmq_socket.ipv6 = address[0].startswith("[")
    try:
        zmq_socket.bind(endpoint if address is None else f"tcp://{address[0]}:{address[1]}")
    except zmq.ZMQError as error:
        raise RadiosegError(f"cannot bind {endpoint}: {zmq.strerror(error.errno or 0)}") from error


def _refuse_taken_path(endpoint: str) -> None:
    """ZeroMQ would delete whatever is there, be it a file or another program's socket."""
    path = Path(endpoint.removeprefix("ipc://"))
    if path.exists() and not path.is_socket():
        raise RadiosegError(f"cannot bind {endpoint}: a file is there")
    with socket.socket(socket.AF_UNIX) as probe, suppress(OSError):
        probe.connect(str(path))
        raise RadiosegError(f"cannot bind {endpoint}: Address already in use")


def split_address(address: str) -> tuple[str, int]:
    """Of an HTTP server."""
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 65536):
        raise ValueError("expected HOST:PORT, such as 127.0.0.1:8556")
    return host.strip("[]"), int(port)
