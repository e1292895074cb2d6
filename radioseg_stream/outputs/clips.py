"""One audio clip for each story of a recording."""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from radioseg_stream.errors import DamagedAudioError, RadiosegError, reason
from radioseg_stream.events import StoryEvent
from radioseg_stream.files import atomic_path
from radioseg_stream.outputs.plain import clock, one_line
from radioseg_stream.sources.recordings import InputOptions
from radioseg_stream.units import Samples, Skip

MARGIN = 0.3  # seconds kept on each side of a story

_RATE, _BIT_RATE = 32_000, 64_000
_NOT_IN_NAMES = re.compile(r"[^\w.-]+")


def clip_name(station: str, story: StoryEvent) -> str:
    start = clock(story.start).replace(":", "-") + f"{story.start % 1:.2f}"[1:]
    parts = (station[-40:], start, (story.topic or "")[:12], story.headline[:16])
    return "_".join(filter(None, (_NOT_IN_NAMES.sub("_", p).strip("._-") for p in parts))) + ".mp3"


def samples_of(audio: Path, options: InputOptions, rate: int) -> Generator[Samples, None, None]:
    """With silence where audio was lost, so that times agree with the events."""
    from radioseg_stream.sources.audio_files import open_audio_file

    try:
        file = audio.open("rb")
    except OSError as error:
        raise RadiosegError(f"cannot read {audio}: {reason(error)}") from error
    try:
        for item in open_audio_file(file, audio, options, False, rate)[0]:
            if isinstance(item, Skip):
                count = round(item.seconds * rate)
                yield from (np.zeros(min(rate, count - at), "f4") for at in range(0, count, rate))
            else:
                yield item
    except DamagedAudioError:
        return  # the replay has said so, and its stories end there


def write_clips(
    audio: Path, options: InputOptions, clips: Sequence[tuple[StoryEvent, Path]], overwrite: bool
) -> None:
    """In one pass over the recording."""
    from radioseg_stream.audio.encode import write_mp3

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
