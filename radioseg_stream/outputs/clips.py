"""One audio clip for each story of a recording."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import StoryEvent
from radioseg_stream.plumbing.files import atomic_path, fitted
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.settings import InputOptions
from radioseg_stream.store.clips import MARGIN
from radioseg_stream.units import Samples

_RATE, _BIT_RATE = 32_000, 64_000
_NOT_IN_NAMES = re.compile(r"[^\w.-]+")


def clip_name(station: str, story: StoryEvent) -> str:
    start = clock(story.start).replace(":", "-") + f"{story.start % 1:.2f}"[1:]
    parts = (station[-40:], start, (story.topic or "")[:12], story.headline[:16])
    safe = (_NOT_IN_NAMES.sub("_", part).strip("._-") for part in parts)
    return fitted("_".join(filter(None, safe)), ".mp3")


def write_clips(
    audio: Path, options: InputOptions, clips: Iterable[tuple[StoryEvent, Path]], overwrite: bool
) -> None:
    """In one pass over the recording."""
    from radioseg_stream.audio.encode import write_mp3
    from radioseg_stream.audio.files import samples_of

    with closing(samples_of(audio, options, _RATE)) as samples:
        cutter = _Cutter(samples)
        for story, path in clips:
            start, end = (round(t * _RATE) for t in (story.start - MARGIN, story.end + MARGIN))
            with atomic_path(path, overwrite=overwrite) as scratch:
                write_mp3(
                    scratch, cutter.cut(start, end), _RATE, _BIT_RATE, one_line(story.headline)
                )
                if cutter.position <= start:
                    raise RadiosegError(f"{audio} ends before the story at {clock(story.start)}")


class _Cutter:
    def __init__(self, chunks: Iterable[Samples]) -> None:
        self._chunks = iter(chunks)
        self._held: Samples = np.zeros(0, np.float32)
        self.position = 0

    def cut(self, start: int, end: int) -> Iterator[Samples]:
        while self.position < end:
            if not len(self._held):
                if (chunk := next(self._chunks, None)) is None:
                    return
                self._held = chunk
            taken, self._held = np.split(self._held, [end - self.position])
            yield taken[max(0, start - self.position) :]
            self.position += len(taken)
