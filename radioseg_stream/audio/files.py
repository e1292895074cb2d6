"""Audio from a file or a pipe, with a check that none of it is missing."""

import io
from collections.abc import Generator, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from radioseg_stream.audio.decode import (
    AS_IT_ARRIVES,
    CUT_SHORT,
    NO_OTHER_INPUTS,
    decode,
    duration,
    open_audio,
)
from radioseg_stream.audio.tracks import chosen_packets
from radioseg_stream.audio.truncation import ends_abruptly, stated_duration
from radioseg_stream.errors import DamagedAudioError, RadiosegError, reason
from radioseg_stream.settings import InputOptions
from radioseg_stream.units import SAMPLE_RATE, Samples, Skip

_MISSING_TAIL = 1.0  # seconds
_HEAD = 4096  # bytes
_TS_PACKET = 188  # bytes
_TAIL_PACKETS = 40  # about a second, by which a track may outlast another
_LEFT_OVER, _LEFT_OVER_SHARE = 1 << 16, 0.02  # bytes after the last audio that may be picture alone


class _Pipe:
    """Hands over what has arrived, where a buffered read would wait to fill PyAV's request."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file, self.position = file, 0

    def read(self, size: int) -> bytes:
        data = self._file.read1(size)
        self.position += len(data)
        return data


def open_audio_file(
    file: io.BufferedReader,
    name: object,
    options: InputOptions,
    piped: bool,
    rate: int = SAMPLE_RATE,
) -> tuple[Iterator[Samples | Skip], float | None]:
    """The samples, and the duration if it is known. The file is closed when they end."""
    settings = dict(AS_IT_ARRIVES if piped else NO_OTHER_INPUTS)
    arguments: dict[str, Any] = {"options": settings}
    try:
        if options.format == "pcm" or options.rate:
            if options.rate is None:
                raise RadiosegError("raw PCM does not state its sample rate; give it with --rate")
            settings["sample_rate"] = str(options.rate)
            arguments["format"] = "s16le"
        big_endian = file.peek(4).startswith(b"RIFX")
        if piped and _index_comes_last(file.peek(_HEAD)):
            raise RadiosegError(
                f"{name} has its index at the end, out of a pipe's reach; pass the file by name"
            )
        pipe = _Pipe(file)
        container = open_audio(pipe if piped else file, name, **arguments)
        # FFmpeg takes these for other formats, and would deliver noise or silence.
        codec = container.streams.audio[0].codec_context.name
        if codec in ("pcm_f24le", "pcm_f16le") or (big_endian and codec.endswith("le")):
            container.close()
            layout = "big-endian samples" if big_endian else "samples padded to 32 bits"
            raise RadiosegError(f"{name} is a WAV file with {layout}; convert it, with sox for one")
    except RadiosegError:
        file.close()
        raise
    length, kind = duration(container), container.format.name

    def packets() -> Iterator[Any]:
        """A transport stream's audio may move to another track, as at a change of programme."""
        part, track, offset = container, options.track, 0
        while True:
            reached = 0
            for packet in chosen_packets(part, name, track):
                reached = max(reached, packet.pos or 0)
                yield packet
            if kind != "mpegts":
                return
            if piped:
                if pipe.position - reached > max(_LEFT_OVER, reached * _LEFT_OVER_SHARE):
                    raise RadiosegError(
                        f"the audio of {name} ends or changes track; pass the file by name"
                    )
                return
            offset += reached + _TS_PACKET
            if (rest := _rest_of(file, name, offset, part)) is None:
                return
            part = rest
            track = track if track and int(track) <= len(part.streams.audio) else None

    def samples() -> Iterator[Samples | Skip]:
        heard = 0.0
        with file:
            with container:
                for item in decode(packets(), name, options.channel, rate):
                    heard += item.seconds if isinstance(item, Skip) else len(item) / rate
                    yield item
            if piped:
                return
            stated = stated_duration(file, kind, length) or 0.0
            if heard < stated - _MISSING_TAIL:
                yield Skip(stated - heard, "the recording is truncated")
                raise DamagedAudioError(f"{name} is truncated at {heard:.1f} s of {stated:.1f} s")
            if ends_abruptly(file, kind):
                yield CUT_SHORT

    return samples(), length


def _rest_of(
    file: io.BufferedReader, name: object, offset: int, old: InputContainer
) -> InputContainer | None:
    """The transport stream from there on, if it holds more than the last packets of old tracks."""
    try:
        file.seek(offset)
        with open_audio(_Pipe(file), name, format="mpegts", options=dict(NO_OTHER_INPUTS)) as rest:
            packets = islice(
                rest.demux(list(rest.streams.audio)), _TAIL_PACKETS * len(old.streams.audio) + 1
            )
            if sum(packet.size > 0 for packet in packets) <= _TAIL_PACKETS * len(old.streams.audio):
                return None
        file.seek(offset)
        return open_audio(_Pipe(file), name, format="mpegts", options=dict(NO_OTHER_INPUTS))
    except (RadiosegError, av.FFmpegError):
        return None


def _index_comes_last(head: bytes) -> bool:
    return head[4:8] == b"ftyp" and b"mdat" in head and b"moov" not in head.partition(b"mdat")[0]


def samples_of(audio: Path, options: InputOptions, rate: int) -> Generator[Samples, None, None]:
    """With silence where audio was lost, so that times agree with the events."""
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
