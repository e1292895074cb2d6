"""Any audio that PyAV can decode, as a stream of mono samples."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from radioseg_stream.audio.level import BLOCK, Downmixer
from radioseg_stream.errors import DamagedAudioError, RadiosegError, reason
from radioseg_stream.units import SAMPLE_RATE, Samples, Skip

# Playlists and concat lists name other inputs. None may be opened.
NO_OTHER_INPUTS = {"protocol_whitelist": "none"}
AS_IT_ARRIVES = NO_OTHER_INPUTS | {"probesize": "32768", "analyzeduration": "500000"}

# A recording of a stream usually ends in the middle of a frame, so this alone is no error.
CUT_SHORT = Skip(0.0, "the recording is truncated in the middle of a frame")

_TAGS = (b"ID3", b"TAG", b"APETAGEX")
_LOUDEST = 1e5  # above 16-bit samples that were saved as floats without scaling
_SMALLEST_JUMP, _LARGEST_JUMP = 0.25, 3600.0  # seconds; a larger one is a new clock, not a loss


class Mixer:
    """Frames of any rate, layout and sample format, even changing midway, to mono at one rate."""

    def __init__(self, channel: int | None, rate: int = SAMPLE_RATE) -> None:
        self._channel, self._rate = channel, rate
        self._form: tuple[int, str, str] | None = None

    def feed(self, frame: av.AudioFrame) -> Iterator[Samples]:
        form = (frame.sample_rate, frame.layout.name, frame.format.name)
        if form != self._form:
            yield from self.flush()
            channels = frame.layout.nb_channels
            if self._channel is not None and self._channel > channels:
                raise RadiosegError(
                    f"there is no channel {self._channel}; the audio has {channels}"
                )
            self._form = form
            self._resampler = av.AudioResampler("flt", frame.layout, self._rate, BLOCK)
            self._downmix = Downmixer(channels)
        frame.pts = None
        yield from self._blocks(frame)

    def flush(self) -> Iterator[Samples]:
        if self._form is not None:
            self._form = None
            yield from self._blocks(None)

    def _blocks(self, frame: av.AudioFrame | None) -> Iterator[Samples]:
        for resampled in self._resampler.resample(frame):
            block = np.asarray(resampled.to_ndarray(), np.float32).reshape(resampled.samples, -1).T
            if not np.abs(block).max() < _LOUDEST:  # float samples can be anything, even NaN
                block = np.nan_to_num(block, posinf=0, neginf=0).clip(-_LOUDEST, _LOUDEST)
            yield self._downmix(block) if self._channel is None else block[self._channel - 1]


def open_audio(source: Any, name: object, **arguments: Any) -> InputContainer:
    try:
        container: InputContainer = av.open(source, "r", metadata_errors="replace", **arguments)
    except av.InvalidDataError as error:
        raise RadiosegError(f"{name} is not audio, or is too damaged to be opened") from error
    except av.error.PatchWelcomeError as error:
        raise RadiosegError(f"{name} is in an audio format that cannot be decoded") from error
    except (av.FFmpegError, OSError) as error:
        raise RadiosegError(f"cannot read {name} as audio: {reason(error)}") from error
    if not container.streams.audio:
        container.close()
        raise RadiosegError(f"{name} has no audio track")
    if container.streams.audio[0].codec_context is None:
        container.close()
        raise RadiosegError(f"{name} is in an audio format that cannot be decoded")
    return container


def duration(container: InputContainer) -> float | None:
    stream = container.streams.audio[0]
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return container.duration / av.time_base if container.duration else None


def decode(
    packets: Iterable[Any],
    name: object,
    channel: int | None = None,
    rate: int = SAMPLE_RATE,
    wanted: Callable[[bytes, float], bool] = lambda packet, seconds: True,
) -> Iterator[Samples | Skip]:
    """What is damaged or missing on the way becomes a Skip."""
    mixer = Mixer(channel, rate)
    heard = lost = 0.0
    due: float | None = None  # the next packet's timestamp
    damage, cut_short, smallest, dropped = None, False, math.inf, False
    try:
        for packet in packets:
            codec = packet.stream.codec_context.name
            length = float((packet.duration or 0) * (packet.time_base or 0))
            jump = 0.0
            if packet.pts is not None and packet.time_base is not None:
                stamp = float(packet.pts * packet.time_base)
                jump = stamp - due if due is not None else 0.0
                due = stamp + length if length else None
            if packet.size:
                # Raw samples end on a short packet anyway. A whole MP3 frame has a usual size.
                cut_short = packet.is_corrupt and not codec.startswith(("pcm", "adpcm"))
                cut_short |= codec.startswith("mp3") and heard > 1 and packet.size < smallest - 1
                smallest = min(smallest, packet.size)
            try:
                frames = packet.decode()
            except av.FFmpegError:
                if bytes(packet).startswith(_TAGS):  # where two files were joined
                    cut_short = False
                    continue
                lost += length
                cut_short = True
                continue
            if packet.size and not wanted(bytes(packet), length):
                dropped = True
                continue
            lost += jump if _SMALLEST_JUMP < jump < _LARGEST_JUMP else 0
            if lost and frames:
                yield from mixer.flush()
                yield Skip(lost, "damaged or missing audio")
                heard, lost = heard + lost, 0.0
            for frame in frames:
                heard += frame.samples / frame.sample_rate
                yield from mixer.feed(frame)
    except (av.FFmpegError, OSError) as error:
        damage = reason(error)
    yield from mixer.flush()
    if not heard and not dropped:
        raise RadiosegError(f"{name} holds no audio that can be decoded")
    if damage or cut_short:
        yield CUT_SHORT
    if damage:
        raise DamagedAudioError(f"{name} is truncated or damaged at {heard:.1f} s: {damage}")
