"""A daemon's last heartbeat, kept beside its journal for the console."""

import time
from contextlib import suppress
from pathlib import Path

from radioseg_stream.events import HeartbeatEvent, to_json
from radioseg_stream.store import private, tables

_FRESH = 5.0  # seconds


def _path(journal: Path) -> Path:
    return Path(f"{journal.resolve()}.status")


def write_pulse(journal: Path, beat: HeartbeatEvent) -> None:
    with suppress(OSError):  # a full disk, which the heartbeat itself reports
        private.replace(_path(journal), to_json(beat))


def read_pulse(journal: Path) -> HeartbeatEvent | None:
    """None unless a daemon is running."""
    with suppress(OSError, ValueError):
        if abs(time.time() - _path(journal).stat().st_mtime) < _FRESH:
            beat = tables.parse(_path(journal).read_text(encoding="utf-8"))
            return beat if isinstance(beat, HeartbeatEvent) else None
    return None
