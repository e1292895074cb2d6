"""MP3 in frames of one size that each stand alone, so that a time is a place in a file."""

import io
from functools import cache

import numpy as np

from radioseg_stream.plumbing.files import OUTPUT_MARK
from radioseg_stream.units import SAMPLE_RATE, Samples

BYTE_RATE, FRAME_BYTES = 4000, 144  # a second: 346 MB a day
FRAME_SECONDS = FRAME_BYTES / BYTE_RATE
DELAY = 1105 / SAMPLE_RATE  # seconds by which the encoder holds sound back


class FrameEncoder:
    def __init__(self) -> None:
        import av

        codec = av.CodecContext.create("libmp3lame", "w")
        assert isinstance(codec, av.AudioCodecContext)
        codec.sample_rate, codec.layout, codec.format = SAMPLE_RATE, "mono", "fltp"
        codec.bit_rate, codec.options = 8 * BYTE_RATE, {"compression_level": "7", "reservoir": "0"}
        self._codec, self._count = codec, 0

    def feed(self, samples: Samples) -> bytes:
        import av

        if not len(samples):
            return b""
        frame = av.AudioFrame.from_ndarray(samples.clip(-1, 1)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, self._count
        self._count += len(samples)
        return b"".join(map(bytes, self._codec.encode(frame)))

    def flush(self) -> bytes:
        return b"".join(map(bytes, self._codec.encode(None))) if self._count else b""


@cache
def silent_frame() -> bytes:
    return FrameEncoder().feed(np.zeros(SAMPLE_RATE, np.float32))[-FRAME_BYTES:]


def heading(title: str) -> bytes:
    """What a file of frames begins with."""
    import av

    file = io.BytesIO()
    with av.open(file, "w", format="mp3", options={"write_xing": "0"}) as container:
        container.metadata.update(title=title, encoded_by=OUTPUT_MARK)
        container.add_stream("libmp3lame", SAMPLE_RATE, layout="mono")
        container.start_encoding()
    return file.getvalue()
