"""Sound cards, through PortAudio."""

import time
from collections.abc import Iterator
from typing import Any

from radioseg_stream.errors import RadiosegError
from radioseg_stream.units import Samples, Skip

_BUFFER = 1.0  # seconds that the card may hold for us


def portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise RadiosegError(
            "sound cards need PortAudio. Install it with `apt install libportaudio2`, "
            "`dnf install portaudio` or `brew install portaudio`"
        ) from error
    return sounddevice


def input_devices() -> list[dict[str, Any]]:
    return [device for device in portaudio().query_devices() if device["max_input_channels"]]


def record(card: str, channel: int | None) -> Iterator[Samples | Skip]:
    """From a card given by name, by index or as "" for the default, at its own rate."""
    import av

    from radioseg_stream.audio.decode import Mixer

    sounddevice = portaudio()
    try:
        device = sounddevice.query_devices(int(card) if card.isdigit() else card or None, "input")
        available, rate = device["max_input_channels"], int(device["default_samplerate"])
        if (channel or 1) > available:
            raise RadiosegError(f"there is no channel {channel}; the card has {available}")
        channels = max(channel or 1, min(2, available))
        mixer = Mixer(None)
        with sounddevice.InputStream(
            rate, device=device["index"], channels=channels, dtype="float32", latency=_BUFFER
        ) as stream:
            last_read = time.monotonic()
            while True:
                block, overflowed = stream.read(rate // 10)
                now = time.monotonic()
                if overflowed:
                    yield from mixer.flush()
                    kept = (len(block) + stream.read_available) / rate
                    yield Skip(max(0.001, now - last_read - kept), "the sound card overflowed")
                last_read = now
                if channel is not None:
                    block = block[:, [channel - 1]]
                layout = "mono" if block.shape[1] == 1 else "stereo"
                frame = av.AudioFrame.from_ndarray(block.reshape(1, -1), "flt", layout)
                frame.sample_rate = rate
                yield from mixer.feed(frame)
    except (sounddevice.PortAudioError, ValueError) as error:
        raise RadiosegError(f"cannot record from the sound card: {error}") from error
