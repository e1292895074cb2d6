"""A station's rolling recording, as it is read. A clip is a range of it.

It lies in `CLIPS/STATION/`, in parts named AIRED_STREAM_START.mp3 (format 1): the air time in UTC,
the start of the journal's `stream`, and the station's time in seconds. A part is bare MP3 frames.
"""

import math
import os
import re
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from radioseg_stream.audio import frames
from radioseg_stream.audio.frames import BYTE_RATE, FRAME_BYTES, FRAME_SECONDS
from radioseg_stream.events import AlertEvent, GapEvent, PieceEvent
from radioseg_stream.settings import InputOptions
from radioseg_stream.units import SAMPLE_RATE

MARGIN = 0.3  # seconds that a clip has on each side of a story or segment
BEFORE_ALERT, AFTER_ALERT = 10.0, 60.0  # likewise
WORTH_TELLING = 1.5  # seconds that a clip lacks

PART = re.compile(r"(\d{8}T\d{6}Z)_([0-9a-f]{8})_(-?\d+\.\d{3})\.mp3")  # nothing else is deleted

_SETTLED = 2.0  # seconds after which a folder's time of change will differ at its next change
_SILENCE = 4096  # frames at a time


class Part(NamedTuple):
    start: float
    path: str
    length: float | None = None  # only of a clip of an earlier release, which must be decoded

    @property
    def end(self) -> float:
        with suppress(OSError):  # it has just been deleted
            return self.start + (self.length or Path(self.path).stat().st_size / BYTE_RATE)
        return self.start


def part_name(aired: datetime, stream: str, start: float) -> str:
    return f"{aired.astimezone(UTC):%Y%m%dT%H%M%S}Z_{stream[:8]}_{start:.3f}.mp3"


def air_time_of(part: str) -> datetime:
    return datetime.fromisoformat(part.partition("_")[0])


def parts_in(folder: Path) -> list[re.Match[str]]:
    """The oldest first."""
    with suppress(OSError, ValueError), os.scandir(folder) as files:
        names = sorted(file.name for file in files if file.is_file(follow_symlinks=False))
        return [*filter(None, map(PART.fullmatch, names))]
    return []


def clip_range(event: PieceEvent | AlertEvent | GapEvent) -> tuple[float, float]:
    if isinstance(event, AlertEvent):
        return event.start - BEFORE_ALERT, event.end + AFTER_ALERT
    return event.start - MARGIN, event.end + MARGIN


class Tape:
    """Times are the station's own, as in the events of the journal `stream`."""

    def __init__(
        self, folders: Sequence[Path], station: str, stream: str, clips: Sequence[Part] = ()
    ) -> None:
        own = [folder / station for folder in folders if Path(station).name == station]
        self._runs = [*(_listed(folder, stream[:8]) for folder in own), sorted(clips)]

    def spans(self, start: float = -math.inf, end: float = math.inf) -> list[tuple[float, float]]:
        """What is kept of a range."""
        spans: list[tuple[float, float]] = []
        for part in self._within(start, end):
            first, last = max(start, part.start), min(end, part.end)
            if spans and first < spans[-1][1] + FRAME_SECONDS:
                first, last = spans[-1][0], max(last, spans.pop()[1])
            spans.append((first, last))
        return spans

    def holds(self, event: PieceEvent | AlertEvent | GapEvent) -> bool:
        """Any of it."""
        return bool(self._within(event.start, event.end))

    def cut(self, start: float, end: float) -> Iterator[bytes]:
        """MP3 frames from `start` to the last that is kept, with silence for any that are not."""
        done, wanted = 0, round((end - start) / FRAME_SECONDS)
        for part in self._within(start, end):
            first = round((part.start - start) / FRAME_SECONDS)
            skipped = max(0, done - first)
            if data := _frames(part, skipped, wanted - first - skipped):
                for at in range(done, first, _SILENCE):
                    yield frames.silent_frame() * min(_SILENCE, first - at)
                yield data
                done = first + skipped + len(data) // FRAME_BYTES

    def _within(self, start: float, end: float) -> list[Part]:
        *rolling, clips = self._runs
        near = [
            part
            for run in rolling
            for part in run[max(0, bisect_right(run, (start,)) - 1) : bisect_right(run, (end,))]
        ]
        return sorted(
            (part for part in (*near, *clips) if max(start, part.start) < min(end, part.end)),
            key=lambda part: part.start,
        )


def _listed(folder: Path, stream: str) -> list[Part]:
    try:
        changed = folder.stat().st_mtime
    except (OSError, ValueError):
        return []
    read = _parts if time.time() - changed > _SETTLED else _parts.__wrapped__
    return read(folder, stream, changed)


@lru_cache(maxsize=32)
def _parts(folder: Path, stream: str, changed: float) -> list[Part]:
    found = parts_in(folder)
    return sorted(Part(float(p[3]), f"{folder}{os.sep}{p[0]}") for p in found if p[2] == stream)


def _frames(part: Part, skipped: int, count: int) -> bytes:
    first, size = skipped * FRAME_BYTES, max(0, count) * FRAME_BYTES
    if part.length:
        from radioseg_stream.audio.files import samples_of

        encoder, samples = (
            frames.FrameEncoder(),
            samples_of(Path(part.path), InputOptions(), SAMPLE_RATE),
        )
        return b"".join([*map(encoder.feed, samples), encoder.flush()])[first : first + size]
    with suppress(FileNotFoundError), Path(part.path).open("rb") as file:
        file.seek(first)
        data = file.read(min(size, os.fstat(file.fileno()).st_size))
        return data[: len(data) - len(data) % FRAME_BYTES]
    return b""
