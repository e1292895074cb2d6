"""What speech sounds like: how high it is, and whether music lies under it."""

import numpy as np

from radioseg_stream.events import Voice
from radioseg_stream.units import SAMPLE_RATE, Samples

_FRAME = 1024  # samples; long enough to resolve the partials of a chord
_LOWEST, _HIGHEST = 70, 400  # Hz, of a speaking voice
_VOICED = 0.5  # the autocorrelation at a frame's period
_QUIET = 0.12  # the share of frames in which the voice rests
_BED = (-34.0, -26.0)  # dB under the voice, from which a background counts, and counts in full
_TONAL = (0.04, 0.06)  # likewise, for the share of its bins that are peaks
_BAND = slice(6, 256)  # bins: 100 Hz to 4 kHz
_WINDOW = np.hanning(_FRAME).astype(np.float32)


def voice_of(samples: Samples) -> Voice | None:
    """None if it is too short to tell."""
    if len(samples) < 8 * _FRAME:
        return None
    frames = np.lib.stride_tricks.sliding_window_view(samples, _FRAME)[:: _FRAME // 2]
    power = np.abs(np.fft.rfft(frames * _WINDOW)) ** 2 + 1e-12
    levels = power[:, _BAND].sum(axis=1)
    order = levels.argsort()
    quiet, loud = order[: max(2, int(_QUIET * len(order)))], order[len(order) // 2 :]

    shortest = SAMPLE_RATE // _HIGHEST
    echoes = np.fft.irfft(power[loud])
    echoes = echoes[:, shortest : SAMPLE_RATE // _LOWEST] / echoes[:, :1]
    periods = shortest + echoes.argmax(axis=1)[echoes.max(axis=1) > _VOICED]
    if not len(periods):
        return None

    # Hiss is as loud in one bin as in the next, and music is not.
    rest = power[quiet][:, _BAND]
    around = np.median(np.lib.stride_tricks.sliding_window_view(rest, 11, axis=1), axis=2)
    tonal = np.mean(rest[:, 5:-5] > 6 * around)
    depth = 10 * np.log10(levels[quiet].mean() / levels[loud].mean())
    bed = float(np.interp(depth, _BED, (0, 1)) * np.interp(tonal, _TONAL, (0, 1)))
    return Voice(round(SAMPLE_RATE / float(np.median(periods))), round(bed, 2))
