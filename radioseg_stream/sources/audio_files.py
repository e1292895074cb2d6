"""Audio from a file or a pipe, with a check that none of it is missing."""

import io
import os
import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from radioseg_stream.audio.decode import (
    NO_OTHER_INPUTS,
    decode,
    duration,
    open_audio,
)
from radioseg_stream.errors import DamagedAudioError, RadiosegError
from radioseg_stream.units import SAMPLE_RATE, Samples, Skip

if TYPE_CHECKING:
    from radioseg_stream.sources.recordings import InputOptions

_MISSING_TAIL = 1.0  # seconds
_STATED_DURATION = ("flac", "mov", "matroska", "caf")  # the others' may be an estimate


class _Pipe:
    """Hands over what has arrived, where a buffered read would wait to fill PyAV's request."""

    def __init__(self, file: io.BufferedReader) -> None:
        self.read = file.read1


def open_audio_file(
    file: io.BufferedReader,
    name: object,
    options: "InputOptions",
    piped: bool,
    rate: int = SAMPLE_RATE,
) -> tuple[Iterator[Samples | Skip], float | None]:
    """The samples, and the duration if it is known. The file is closed when they end."""
    settings = dict(NO_OTHER_INPUTS)
    arguments: dict[str, Any] = {"options": settings}
    if piped:
        settings |= {"probesize": "32768", "analyzeduration": "500000"}
    try:
        if options.format == "pcm" or options.rate:
            if options.rate is None:
                raise RadiosegError("raw PCM does not state its sample rate; give it with --rate")
            settings["sample_rate"] = str(options.rate)
            arguments["format"] = "s16le"
        head = file.peek(4096)
        container = open_audio(_Pipe(file) if piped else file, name, **arguments)
    except RadiosegError:
        file.close()
        raise
    length, kind = duration(container), container.format.name

    def samples() -> Iterator[Samples | Skip]:
        heard, cut = 0.0, None
        with file, container:
            try:
                for item in decode(container, name, options.channel, rate):
                    heard += item.seconds if isinstance(item, Skip) else len(item) / rate
                    yield item
            except DamagedAudioError as error:
                cut = error
            if kind in ("wav", "s16le"):  # FFmpeg flags the short last packet of a whole file too
                whole = (
                    piped or kind != "wav" or not _wav_is_cut(head, os.fstat(file.fileno()).st_size)
                )
                cut = None if whole else DamagedAudioError(f"{name} is truncated at {heard:.1f} s")
        if length and kind.startswith(_STATED_DURATION) and heard < length - _MISSING_TAIL:
            cut = DamagedAudioError(f"{name} is truncated at {heard:.1f} s of {length:.1f} s")
            cut.missing = length - heard
        if cut is not None:
            raise cut

    return samples(), length


def _wav_is_cut(head: bytes, size: int) -> bool:
    """A recorder that could not seek back leaves the stated size at 0 or near a maximum."""
    (stated,) = struct.unpack("<I" if head.startswith(b"RIFF") else ">I", head[4:8])
    return bool(size + 1024 < stated < 0x7FFF0000)
