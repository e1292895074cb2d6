"""The last minutes of a live station. They are encoded as they come, so a clip is only a copy."""

import threading
from collections import deque

import av
import numpy as np

from radioseg_stream.units import SAMPLE_RATE, Samples

KEPT_SECONDS = 15 * 60

_BIT_RATE = 40_000
_FRAME = 576  # samples in an MP3 frame at this rate
_LONGEST_FILL = 30.0  # seconds of lost input that are replaced by silence, to keep a clip in time


class RecentAudio:
    def __init__(self) -> None:
        self._frames: deque[tuple[float, bytes]] = deque(
            maxlen=KEPT_SECONDS * SAMPLE_RATE // _FRAME
        )
        self._lock = threading.Lock()
        self._restart(0.0)

    def _restart(self, time: float) -> None:
        self._origin, self._written = time, 0
        codec = self._codec = av.CodecContext.create("libmp3lame", "w")
        assert isinstance(codec, av.AudioCodecContext)
        codec.sample_rate, codec.layout, codec.format = SAMPLE_RATE, "mono", "fltp"
        codec.bit_rate = _BIT_RATE
        # Without the reservoir each frame stands alone, and a clip can start at any.
        codec.options = {"compression_level": "7", "reservoir": "0"}

    def add(self, time: float, samples: Samples) -> None:
        missing = time - self._origin - self._written / SAMPLE_RATE
        if missing > _LONGEST_FILL:
            self._restart(time)
        elif (count := round(missing * SAMPLE_RATE)) > 0:
            samples = np.concatenate([np.zeros(count, np.float32), samples])
        if not len(samples):
            return
        frame = av.AudioFrame.from_ndarray(samples.clip(-1, 1)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, self._written
        self._written += len(samples)
        assert isinstance(self._codec, av.AudioCodecContext)
        packets = self._codec.encode(frame)
        with self._lock:
            self._frames += [(self._origin + (p.pts or 0) / SAMPLE_RATE, bytes(p)) for p in packets]

    def between(self, start: float, end: float) -> bytes:
        """As an MP3 stream."""
        with self._lock:
            return b"".join(frame for time, frame in self._frames if start <= time < end)
