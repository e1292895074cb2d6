"""Keeps the rolling recordings of a daemon's stations, within one budget of disk."""

import os
import queue
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from radioseg_stream.audio.frames import BYTE_RATE, DELAY, FRAME_SECONDS, FrameEncoder
from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.plumbing.logs import log
from radioseg_stream.plumbing.times import moment_of
from radioseg_stream.store import migrations, private
from radioseg_stream.store.tape import Tape, air_time_of, part_name, parts_in
from radioseg_stream.units import SAMPLE_RATE, Samples

_LONGEST_PART = 600 * BYTE_RATE  # bytes
_LEAST_PARTS = 50  # in the budget, which is freed a part at a time
_STEP = 2  # seconds that are encoded and written at a time, and that a crash can lose
_LONGEST_FILL = 30.0  # seconds of lost input that are replaced by silence, not by a new part
_WAITING = 3000  # steps that may wait for the disk
_LAST_WRITES = 3.0  # seconds that a stop waits for it
_SHELVED = ""  # in place of a station, for the clips of earlier releases

Aired = Callable[[float], str | None]


@dataclass(slots=True)
class _File:
    name: str
    size: int
    end: float | None = None  # in the station's time, if it was made in this run


class Recorder:
    """It has a thread to itself, so a slow or full disk never holds a station up."""

    def __init__(self, folder: Path, budget: float, stream: str) -> None:
        self.folder, self._budget, self._stream = folder.resolve(), budget, stream
        self._files: dict[str, deque[_File]] = defaultdict(deque)  # by station, the oldest first
        self._faults: dict[str, str] = {}
        self._queue = queue.Queue[tuple[str, float, bytes, Aired] | None](_WAITING)
        try:
            private.make_folder(self.folder)
            kept = [own / part[0] for own in self.folder.iterdir() for part in parts_in(own)]
            for path in (*migrations.clips_in(self.folder), *kept):
                private.protect(path)
                station = _SHELVED if path.parent == self.folder else path.parent.name
                self._files[station].append(_File(path.name, path.stat().st_size))
        except OSError as error:
            raise RadiosegError(f"clips: cannot use {folder}: {reason(error)}") from error
        self._used = sum(file.size for files in self._files.values() for file in files)
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def close(self) -> None:
        with suppress(queue.Full):
            self._queue.put_nowait(None)
        self._thread.join(_LAST_WRITES)

    def faults(self) -> dict[str, str]:
        return {f"recording of {name}": fault for name, fault in self._faults.copy().items()}

    def since(self, station: str) -> str | None:
        """The air time of its oldest audio."""
        with suppress(IndexError):
            return air_time_of(self._files.get(station, deque())[0].name).isoformat()
        return None

    def reached(self, station: str) -> float:
        """The station's time up to which it has been recorded."""
        spans = Tape([self.folder], station, self._stream).spans()
        return round(spans[-1][1] + DELAY, 3) if spans else 0.0

    def write(self, station: str, start: float, frames: bytes, aired: Aired) -> None:
        try:
            self._queue.put_nowait((station, start, frames, aired))
        except queue.Full:
            self._failed(station, "the disk is too slow")

    def _run(self) -> None:
        while step := self._queue.get():
            try:
                self._append(*step)
                self._faults.pop(step[0], None)
            except OSError as error:
                self._failed(step[0], reason(error))

    def _failed(self, station: str, fault: str) -> None:
        if station not in self._faults:
            log.error("audio cannot be kept; listening goes on", station=station, error=fault)
        self._faults[station] = fault

    def _append(self, station: str, start: float, frames: bytes, aired: Aired) -> None:
        folder, files = self.folder / station, self._files[station]
        while files and not (folder / files[0].name).exists():  # someone has deleted it
            self._used -= files.popleft().size
        self._make_room(len(frames))
        file = files[-1] if files else None
        if file is None or not self._goes_on(folder, file, start):
            file = _File(
                part_name(moment_of(aired(start)) or datetime.now(UTC), self._stream, start), 0
            )
            private.make_folder(self.folder)
            private.make_folder(folder)
        private.make_file(folder / file.name)
        try:
            with (folder / file.name).open("ab") as opened:
                opened.write(frames)
                opened.flush()
                os.fsync(opened.fileno())
        except OSError:
            if not file.size:
                (folder / file.name).unlink()
            raise
        if not file.size:
            files.append(file)
        file.size, file.end = file.size + len(frames), start + len(frames) / BYTE_RATE
        self._used += len(frames)

    def _goes_on(self, folder: Path, file: _File, start: float) -> bool:
        path = folder / file.name
        return (
            file.end is not None
            and abs(file.end - start) < FRAME_SECONDS / 2
            and file.size < min(_LONGEST_PART, self._budget / _LEAST_PARTS)
            and path.exists()
            and path.stat().st_size == file.size
        )

    def _make_room(self, size: int) -> None:
        while self._used + size > self._budget and any(self._files.values()):
            _, station = min((each[0].name, name) for name, each in self._files.items() if each)
            oldest = self._files[station].popleft()
            self._used -= oldest.size
            (self.folder / station / oldest.name).unlink(missing_ok=True)


class Track:
    """Encodes one station's audio as it comes."""

    def __init__(self, recorder: Recorder, station: str, aired: Aired) -> None:
        self._recorder, self._station, self._aired = recorder, station, aired
        self._encoder: FrameEncoder | None = None
        self._held: list[Samples] = []
        self._lock = threading.RLock()
        self._heard = self._sent = self._written = 0.0  # how far each stage has come

    def add(self, time: float, samples: Samples) -> None:
        with self._lock:
            if time - self._heard > _LONGEST_FILL:
                self.flush()
            if self._encoder is None:
                self._encoder = FrameEncoder()
                self._heard, self._sent, self._written = time, time, time - DELAY
            missing = max(0, round((time - self._heard) * SAMPLE_RATE))
            self._held += [np.zeros(missing, np.float32), samples]
            self._heard += (missing + len(samples)) / SAMPLE_RATE
            if self._heard - self._sent >= _STEP:
                self._send(self._encoder.feed(np.concatenate(self._held)))

    def flush(self) -> None:
        with self._lock:
            if (encoder := self._encoder) is not None:
                held = np.concatenate([np.zeros(0, np.float32), *self._held])
                self._send(encoder.feed(held) + encoder.flush())
            self._encoder = None

    def _send(self, frames: bytes) -> None:
        if frames:
            self._recorder.write(self._station, self._written, frames, self._aired)
        self._held, self._sent = [], self._heard
        self._written += len(frames) / BYTE_RATE
