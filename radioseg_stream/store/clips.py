"""Keeps an audio clip of each story, within a disk budget."""

import re
import threading
from collections import deque
from datetime import UTC, datetime
from pathlib import Path

from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.plumbing.files import atomic_path
from radioseg_stream.store import private

MARGIN = 0.3  # seconds kept on each side of a story

_OUR_CLIP = re.compile(r"\d{8}T\d{6}\.\d{6}Z_.+\.mp3")  # nothing else is ever deleted


def known_clip(name: str | None) -> Path | None:
    """The clip that an event names, if it is still kept and is one that a daemon made."""
    path = Path(name or "")
    return (
        path
        if _OUR_CLIP.fullmatch(path.name) and path.is_file() and not path.is_symlink()
        else None
    )


class ClipStore:
    def __init__(self, folder: Path, budget: float) -> None:
        self._folder, self._budget = folder.resolve(), budget
        self._lock = threading.Lock()
        try:
            private.make_folder(folder)
            ours = sorted(path for path in self._folder.iterdir() if _OUR_CLIP.fullmatch(path.name))
            for path in ours:
                private.protect(path)
            self._clips = deque((path, path.stat().st_size) for path in ours)
        except OSError as error:
            raise RadiosegError(f"clips: cannot use {folder}: {reason(error)}") from error
        self._used = sum(size for _, size in self._clips)

    def new_path(self, station: str) -> Path:
        return self._folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z_{station}.mp3"

    def save(self, path: Path, audio: bytes, title: str) -> bool:
        """A failure is logged, and never costs the story its event."""
        from radioseg_stream.audio.encode import retitle_mp3
        from radioseg_stream.plumbing.logs import log

        try:
            private.make_folder(self._folder)
            with atomic_path(path, overwrite=False) as scratch:
                private.make_file(scratch)
                retitle_mp3(scratch, audio, title)
                if (size := scratch.stat().st_size) > self._budget:
                    raise RadiosegError("it is larger than the whole budget")
                self._make_room(path, size)
        except Exception as error:
            log.warning("cannot keep a clip", clip=path.name, error=str(error))
            return False
        return True

    def _make_room(self, path: Path, size: int) -> None:
        with self._lock:
            while self._clips and self._used + size > self._budget:
                oldest, freed = self._clips.popleft()
                self._used -= freed
                oldest.unlink(missing_ok=True)
            self._clips.append((path, size))
            self._used += size
