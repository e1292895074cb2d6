"""CURVE keys, and the sockets that a server binds with them."""

from pathlib import Path
from typing import Any, Self

import zmq
import zmq.asyncio
from zmq.auth import load_certificate
from zmq.utils import z85

from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.plumbing.files import atomic_path, refuse_existing
from radioseg_stream.settings import Access
from radioseg_stream.transport.endpoints import bind, require_protection

MAX_MESSAGE = 1 << 17  # bytes, for anything sent to a server


def write_keys(name: Path) -> tuple[Path, Path]:
    """NAME.key to hand out and NAME.key_secret to keep, in ZeroMQ's certificate format."""
    paths = Path(f"{name}.key"), Path(f"{name}.key_secret")
    for path in paths:
        if path.exists():
            raise RadiosegError(f"{path} already exists, and keys are never replaced")
        refuse_existing(path, False)
    public, secret = (key.decode() for key in zmq.curve_keypair())
    text = f'curve\n    public-key = "{public}"\n'
    contents = ((text, 0o644), (f'{text}    secret-key = "{secret}"\n', 0o600))
    for path, (content, mode) in zip(paths, contents, strict=True):
        with atomic_path(path, overwrite=False) as scratch:
            scratch.touch(mode)
            scratch.write_text(content, encoding="ascii")
    return paths


def _read_keys(path: Path) -> tuple[bytes, bytes | None]:
    try:
        public, secret = load_certificate(path)
        if any(len(z85.decode(key)) != 32 for key in (public, secret or public)):
            raise ValueError
    except OSError as error:
        raise RadiosegError(f"cannot read the key {path}: {reason(error)}") from error
    except Exception as error:  # z85 raises a different error for each way of being wrong
        raise RadiosegError(f"{path} is not a key made by radioseg keygen") from error
    return public, secret


def public_key(path: Path) -> bytes:
    return _read_keys(path)[0]


def key_pair(path: Path) -> tuple[bytes, bytes]:
    public, secret = _read_keys(path)
    if secret is None:
        raise RadiosegError(f"{path} is a public key; give the .key_secret file")
    return public, secret


class Server:
    """Binds sockets. Past loopback it insists on keys, unless told to be insecure."""

    def __init__(self, access: Access | None = None) -> None:
        access = access or Access()
        key, clients = access.key, access.clients
        if bool(key) != bool(clients):
            raise RadiosegError("a key and a list of allowed clients go together; give both")
        self._keys = key_pair(key) if key else None
        files = (f for path in clients for f in (path.glob("*.key") if path.is_dir() else [path]))
        self._allowed = {public_key(file) for file in files}
        if key and not self._allowed:
            raise RadiosegError(f"{clients[0]} holds no client's .key file")
        self._protected = access.insecure or bool(key)
        self._context = zmq.asyncio.Context()
        self._sockets: list[zmq.asyncio.Socket] = []
        self._authenticator: Any = None

    def __enter__(self) -> Self:
        if self._keys:
            from zmq.auth.asyncio import AsyncioAuthenticator

            self._authenticator = AsyncioAuthenticator(self._context)
            self._authenticator.start()
            self._authenticator.configure_curve_callback("*", self)
        return self

    def __exit__(self, *_: object) -> None:
        """It blocks while connected peers are sent what is queued, up to each socket's linger."""
        for each in self._sockets:
            each.close()
        if self._authenticator is not None:
            self._authenticator.stop()
        self._context.destroy(linger=0)

    def callback(self, domain: str, key: bytes) -> bool:
        """Called by pyzmq to admit a client."""
        return key in self._allowed

    def bind(self, kind: int, endpoint: str, **options: int) -> zmq.asyncio.Socket:
        require_protection([endpoint], self._protected)
        socket = self._context.socket(kind)
        self._sockets.append(socket)
        defaults = {"linger": 0, "maxmsgsize": MAX_MESSAGE, "tcp_keepalive": 1}
        for name, value in (defaults | options).items():
            setattr(socket, name, value)
        if self._keys:
            socket.curve_publickey, socket.curve_secretkey = self._keys
            socket.curve_server = True
        bind(socket, endpoint)
        return socket
