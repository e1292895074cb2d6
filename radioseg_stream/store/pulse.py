"""A daemon's last heartbeat, kept beside its journal for a console in another process."""

import time
from contextlib import suppress
from pathlib import Path

from radioseg_stream.events import HeartbeatEvent, to_json
from radioseg_stream.store import beside, private, tables

_FRESH = 5.0  # seconds
_ROOM = 1 << 15  # bytes
_LOOKS = 3  # since a reader may catch it half written


def _path(journal: Path) -> Path:
    return beside.cache(journal) / "status"


def write_pulse(journal: Path, beat: HeartbeatEvent) -> None:
    """Over the last one, which needs no room on a disk that has filled up."""
    with suppress(OSError):
        private.make_folder(beside.cache(journal))
        private.make_file(_path(journal))
        with _path(journal).open("r+b", buffering=0) as file:
            file.write(f"{to_json(beat)}\n".encode().ljust(_ROOM))


def read_pulse(journal: Path) -> HeartbeatEvent | None:
    """None unless a daemon is running."""
    with suppress(OSError):
        for _ in range(_LOOKS * (abs(time.time() - _path(journal).stat().st_mtime) < _FRESH)):
            line = _path(journal).read_bytes().partition(b"\n")[0].decode(errors="replace")
            if isinstance(beat := tables.parse(line), HeartbeatEvent):
                return beat
    return None
