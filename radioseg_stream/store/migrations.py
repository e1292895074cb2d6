"""Everything that is done for the sake of what earlier releases stored. No event is rewritten."""

import json
import re
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path, PurePath

from radioseg_stream.events import (
    AlertEvent,
    Event,
    GapEvent,
    PieceEvent,
    StoryEvent,
    UnitEvent,
    story_id,
)
from radioseg_stream.plumbing.logs import log
from radioseg_stream.plumbing.recorder_names import read_name
from radioseg_stream.plumbing.times import later, moment_of
from radioseg_stream.store import tables

_CLIP = re.compile(r"\d{8}T\d{6}\.\d{6}Z_.+\.mp3")
_CLIP_BYTE_RATE, _LONGEST_CLIP = 5000, 900.0  # a second; and seconds, the last of its story
_CLIP_MARGIN, _ALERT_LEAD = 0.3, 5.0  # seconds
_SAMPLES = 2000  # of events' ages: about one an hour over 90 days
_EARLIEST = 1.7e9  # Unix time before any release: the clock had not been set
_DAY = 86400.0


def upgraded(event: Event, origin: str) -> Event:
    """With the id, the station and the air time that it would have today."""
    if isinstance(event, StoryEvent) and not event.id:
        origin = f"{origin}/{event.station}/{event.seq}/{event.headline}"
        event = replace(event, id=story_id(origin, event.start))
    if not isinstance(event, PieceEvent | AlertEvent | GapEvent):
        return event
    if sent := moment_of(event.wall_time):  # at its end
        return event if event.aired else replace(event, aired=later(sent, event.start - event.end))
    if event.recording:
        return event
    station, began = read_name(PurePath(event.station))
    event = replace(event, station=station, recording=event.station) if station else event
    return replace(event, aired=later(began, event.start)) if began and not event.aired else event


def as_heard(units: list[UnitEvent], stored: PieceEvent | None) -> list[UnitEvent]:
    """Release 0.1, whose stories had no id, did not say which text was recognised."""
    is_old = stored is not None and not stored.id
    return [replace(unit, recogniser="unknown") for unit in units] if is_old else units


def clips_in(folder: Path) -> list[Path]:
    """There was a file for each story and alert."""
    return sorted(path for path in folder.iterdir() if _is_clip(path))


def clip_of(event: Event, folders: Sequence[Path]) -> tuple[float, str, float] | None:
    """Its start, path and length. The event has the path where it was written."""
    if not (isinstance(event, StoryEvent | AlertEvent) and event.clip):
        return None
    written = Path(event.clip)
    moved = [each for f in folders for each in (f, f.parent / written.parent.name)]
    for path in filter(_is_clip, (*(folder / written.name for folder in moved), written)):
        length = path.stat().st_size / _CLIP_BYTE_RATE
        if event.end - event.start > _LONGEST_CLIP:
            return event.end + _CLIP_MARGIN - length, str(path), length
        lead = _ALERT_LEAD if isinstance(event, AlertEvent) else _CLIP_MARGIN
        return max(0.0, event.start - lead), str(path), length
    return None


def _is_clip(path: Path) -> bool:
    return bool(_CLIP.fullmatch(path.name)) and path.is_file() and not path.is_symlink()


def drop_old_caches(journal: Path) -> None:
    for suffix in (".index", ".index-wal", ".index-shm", ".status"):
        with suppress(OSError):
            Path(f"{journal}{suffix}").unlink()


def count_uptime(db: sqlite3.Connection, last: int) -> None:
    """Release 0.1 counted none, so its events go by their own clock. None is older than one
    before it.
    """
    query = "SELECT seq, sent FROM events WHERE seq >= ? ORDER BY seq LIMIT 1"
    latest_of = "SELECT seq, sent FROM events WHERE seq <= ? ORDER BY seq DESC LIMIT 1"
    newest = db.execute(latest_of, (last,)).fetchone()
    if newest is None:
        return
    first, end, latest = db.execute(query, (0,)).fetchone()[0], min(newest[1], time.time()), 0.0
    for seq in range(first, newest[0], 1 + (newest[0] - first) // _SAMPLES):
        seq, sent = db.execute(query, (seq,)).fetchone()
        if sent > _EARLIEST:
            latest = max(latest, sent)
            db.execute("REPLACE INTO uptime VALUES (?, ?)", (min(0, latest - end), seq))


def positions_file(journal: Path) -> Path:
    return Path(f"{journal.resolve()}.positions")


class Positions:
    """Messages had no rows. A file (format 1) had each address's position among the events."""

    def __init__(
        self, path: Path, stream: str, alerts: list[AlertEvent], known: Iterable[tuple[str, str]]
    ) -> None:
        """`known` are today's rules and addresses."""
        try:
            kept = json.loads(path.read_bytes())
            self._at = {k: int(seq) for k, seq in kept["at"].items() if kept["stream"] == stream}
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            log.warning(f"{path.name} is damaged, so the last day's alerts are sent, perhaps again")
            old = (a.seq for a in alerts if tables.sent_at(a) < tables.sent_at(alerts[-1]) - _DAY)
            self._at = {"": max(old, default=0)}
        # An address or a rule's name may have been changed along with the release.
        keys = {self._key(*each) for each in known}
        self._unclaimed = min((s for key, s in self._at.items() if key not in keys), default=None)

    def is_owed(self, alert: AlertEvent, rule: str, address: str) -> bool:
        reached = self._at.get(self._key(rule, address), self._unclaimed)
        return reached is not None and reached < alert.seq

    @staticmethod
    def _key(rule: str, address: str) -> str:
        return blake2b(f"{rule}/{address}".encode(), digest_size=12).hexdigest()
