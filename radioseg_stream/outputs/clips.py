"""One audio clip for each piece of a recording."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from radioseg_stream.audio.encode import write_mp3
from radioseg_stream.audio.files import samples_of
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import PieceEvent
from radioseg_stream.outputs.terminal import label
from radioseg_stream.plumbing.files import atomic_path, fitted
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.settings import InputOptions
from radioseg_stream.store.clips import BIT_RATE, RATE
from radioseg_stream.store.tape import clip_range
from radioseg_stream.units import Samples

_NOT_IN_NAMES = re.compile(r"[^\w.-]+")


def clip_name(name: str, piece: PieceEvent) -> str:
    start = clock(piece.start).replace(":", "-") + f"{piece.start % 1:.2f}"[1:]
    parts = (name[-40:], start, label(piece)[:12], piece.headline[:16])
    safe = (_NOT_IN_NAMES.sub("_", part).strip("._-") for part in parts)
    return fitted("_".join(filter(None, safe)), ".mp3")


def write_clips(
    audio: Path, options: InputOptions, clips: Iterable[tuple[PieceEvent, Path]], overwrite: bool
) -> None:
    """In one pass over the recording."""
    with closing(samples_of(audio, options, RATE)) as samples:
        cutter = _Cutter(samples)
        for piece, path in clips:
            start, end = (round(t * RATE) for t in clip_range(piece))
            with atomic_path(path, overwrite=overwrite) as scratch:
                write_mp3(scratch, cutter.cut(start, end), RATE, BIT_RATE, one_line(piece.headline))
                if cutter.position <= start:
                    raise RadiosegError(f"{audio} ends before {clock(piece.start)}")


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
