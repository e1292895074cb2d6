"""Keeps an audio clip of each story, within a disk budget."""

import re
import threading
from collections import deque
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.events import StoryEvent
from radioseg_stream.files import atomic_path
from radioseg_stream.logs import log
from radioseg_stream.outputs.clips import MARGIN
from radioseg_stream.units import SAMPLE_RATE, Samples

KEPT_SECONDS = 15 * 60

_BIT_RATE = 40_000
_OUR_CLIP = re.compile(r"\d{8}T\d{6}\.\d{6}Z_.+\.mp3")  # nothing else is ever deleted


class RecentAudio:
    def __init__(self) -> None:
        self._chunks: deque[tuple[float, NDArray[np.int16]]] = deque()
        self._lock = threading.Lock()

    def add(self, time: float, samples: Samples) -> None:
        with self._lock:
            self._chunks.append((time, (samples.clip(-1, 1) * 32767).astype(np.int16)))
            while self._chunks[0][0] < time - KEPT_SECONDS:
                self._chunks.popleft()

    def between(self, start: float, end: float) -> list[NDArray[np.int16]]:
        with self._lock:
            return [c for time, c in self._chunks if start - len(c) / SAMPLE_RATE < time < end]


class ClipStore:
    def __init__(self, folder: Path, budget: float) -> None:
        self._folder, self._budget = folder.resolve(), budget
        self._lock = threading.Lock()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            ours = sorted(path for path in self._folder.iterdir() if _OUR_CLIP.fullmatch(path.name))
            self._clips = deque((path, path.stat().st_size) for path in ours)
        except OSError as error:
            raise RadiosegError(f"clips: cannot use {folder}: {reason(error)}") from error
        self._used = sum(size for _, size in self._clips)

    def save(self, station: str, story: StoryEvent, audio: RecentAudio) -> str | None:
        """The clip's path, or None if there is none. A failure never costs the story its event."""
        from radioseg_stream.audio.encode import write_mp3

        chunks = audio.between(story.start - MARGIN, story.end + MARGIN)
        if not chunks:
            return None
        path = self._folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z_{station}.mp3"
        try:
            with atomic_path(path, overwrite=False) as scratch:
                samples = (np.asarray(chunk / 32767, np.float32) for chunk in chunks)
                write_mp3(scratch, samples, SAMPLE_RATE, _BIT_RATE, story.headline)
                if (size := scratch.stat().st_size) > self._budget:
                    raise RadiosegError("it is larger than the whole budget")
                self._make_room(path, size)
        except Exception as error:
            log.warning("cannot keep a clip", station=station, error=str(error))
            return None
        return str(path)

    def _make_room(self, path: Path, size: int) -> None:
        with self._lock:
            while self._clips and self._used + size > self._budget:
                oldest, freed = self._clips.popleft()
                self._used -= freed
                oldest.unlink(missing_ok=True)
            self._clips.append((path, size))
            self._used += size
