"""Writes mono MP3, which every browser and player opens."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from radioseg_stream.plumbing.files import OUTPUT_MARK
from radioseg_stream.units import Samples


def write_mp3(
    path: Path, chunks: Iterable[Samples], rate: int, bit_rate: int, title: str = ""
) -> None:
    """The bit rate is constant, so that a player's seeks land exactly."""
    with path.open("wb") as file, av.open(file, "w", format="mp3") as container:
        container.metadata["encoded_by"] = OUTPUT_MARK
        if title:
            container.metadata["title"] = title
        stream = container.add_stream("libmp3lame", rate, layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        stream.options = {"compression_level": "7"}
        written = 0
        for chunk in chunks:
            if len(chunk):
                samples = np.clip(chunk, -1, 1)[None]
                frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="mono")
                frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), written
                written += len(chunk)
                container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
