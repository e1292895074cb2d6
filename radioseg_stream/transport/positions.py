"""A subscriber's place: an event's number, and the journal in which that number counts.

Where the caller gives only a number, the journal is taken to be the one that this user last
followed at that endpoint. It is noted in the state folder.
"""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from radioseg_stream.errors import RadiosegError
from radioseg_stream.transport.endpoints import history_endpoint

_POSITION = re.compile(r"(?:([0-9a-f]{32}):)?(\d{1,18})")


def position(endpoint: str, since: int | str | None) -> tuple[str | None, int | None]:
    if since is None:
        return None, None
    if not (match := _POSITION.fullmatch(str(since))):
        raise RadiosegError("since is an event's seq, or its stream and seq as STREAM:SEQ")
    stream, seq = match[1], int(match[2])
    if stream is None and seq:
        with suppress(OSError):
            stream = _note(endpoint).read_text(encoding="ascii") or None
    return stream, seq


def remember(endpoint: str, stream: str) -> None:
    with suppress(OSError):
        note = _note(endpoint)
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(stream, encoding="ascii", errors="replace")


def _note(endpoint: str) -> Path:
    name = hashlib.sha256(history_endpoint(endpoint).encode(errors="replace")).hexdigest()[:16]
    return platformdirs.user_state_path("radioseg-client") / name
