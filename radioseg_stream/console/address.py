"""Where the console listens, and who may look."""

import os

from radioseg_stream.transport.endpoints import is_loopback

DEFAULT_ADDRESS = "127.0.0.1:8556"
PASSWORD_VARIABLE = "RADIOSEG_CONSOLE_PASSWORD"


def password() -> str | None:
    return os.environ.get(PASSWORD_VARIABLE) or None


def require_password(host: str) -> None:
    if not is_loopback(host) and not password():
        raise ValueError(f"other machines could read it there; set {PASSWORD_VARIABLE}")
