"""A print is a coarse spectrogram: frames × bands, in half decibels."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d, median_filter, uniform_filter1d

from radioseg_stream.units import SAMPLE_RATE, Samples

Print = NDArray[np.uint8]

HOP, BANDS, KEY = 256, 24, 96  # samples a frame; bands; numbers in a key

_WINDOW = np.hanning(2 * HOP).astype(np.float32)
_LOWEST, _HIGHEST = 150, 7000  # Hz
_ZERO = -70  # decibels
_AROUND = 16  # frames on each side of a peak that make its key
_PEAK = 15  # frames within which a peak is the loudest
# In half decibels. Codecs and hiss rule so far under the loudest sound nearby, and under that of
# the same frame. A whispered vowel, as in 規定 and 指定, lies just above.
_DEPTH, _MASKED = 90, 50
_CLEAR = 60  # likewise, for what is loud enough to make keys and to tell level and colour
_CUT_OFF = 12  # half decibels that one of two lacks in a band, which is then left out
_ALWAYS = slice(2, 19)  # but not these bands, of 300 Hz to 4 kHz
_STANDS_OUT = 24  # half decibels
_SMEAR = 5  # frames over which a codec spreads a sudden sound
_NEARBY = 63  # frames: a second, in which the gain is taken to be steady
_MOMENT = 4  # frames: a consonant, or a brief vowel
_WORST, _USUAL = 6.0, 4.0  # half decibels by which any moment may differ, and the average one


def print_of(samples: Samples) -> Print:
    """Frame n is centred on sample (n + 1) × HOP."""
    if len(samples) < len(_WINDOW):
        return np.zeros((0, BANDS), np.uint8)
    spectra = rfft(sliding_window_view(samples, len(_WINDOW))[::HOP] * _WINDOW)
    power = (spectra.real**2 + spectra.imag**2) @ _filters()
    return np.asarray(np.clip(20 * np.log10(power + 1e-12) - 2 * _ZERO + 0.5, 0, 255), np.uint8)


def keys_of(whole: Print) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Its loud peaks, and for each a vector of length 1 that no gain or steady filter changes."""
    levels = uniform_filter1d(whole.mean(axis=1, dtype=np.float32), 3) if len(whole) else whole
    peaks = np.flatnonzero(levels == maximum_filter1d(levels, _PEAK, axis=0))
    peaks = peaks[(peaks >= _AROUND) & (peaks <= len(whole) - _AROUND)]
    patches = whole[peaks[:, None] + np.arange(-_AROUND, _AROUND)].astype(np.float32)
    patches = np.maximum(patches, patches.max(axis=(1, 2), keepdims=True, initial=0) - _CLEAR)
    keys = patches.reshape(len(peaks), _AROUND // 2, 4, BANDS // 2, 2).mean(axis=(2, 4))
    keys = (keys - keys.mean(axis=1, keepdims=True)).reshape(len(peaks), KEY)
    return peaks, keys / (np.linalg.norm(keys, axis=1, keepdims=True) + 1e-6)


def difference(one: Print, other: Print) -> float:
    """Under 1 if they are the same sound at every moment, but for level, colour and a codec."""
    old, new = one.astype(np.float32), other.astype(np.float32)
    loudest = maximum_filter1d(old.max(axis=1), 2 * _NEARBY)[:, None]
    weights = (
        np.maximum(old - np.maximum(loudest - _CLEAR, np.percentile(old, 30, axis=0)), 0) + 1e-3
    )
    colour = ((new - old) * weights).sum(axis=0) / weights.sum(axis=0)
    shared = np.abs(colour - np.median(colour)) < _CUT_OFF
    shared[_ALWAYS] = True
    old, new, weights = old[:, shared], (new - colour)[:, shared], weights[:, shared]
    gains = ((new - old) * weights).sum(axis=1) / weights.sum(axis=1)
    loud = np.flatnonzero(weights.sum(axis=1) >= np.median(weights.sum(axis=1)) / 2)
    steady = median_filter(gains[loud], _NEARBY // 2, mode="reflect")
    new -= np.interp(np.arange(len(new)), loud, steady)[:, None]
    masking = maximum_filter1d(np.maximum(old, new).max(axis=1), _SMEAR)[:, None]
    floor = np.maximum(loudest - _DEPTH, masking - _MASKED)
    errors = np.square(np.maximum(new, floor) - np.maximum(old, floor)).mean(axis=1)
    worst, usual = uniform_filter1d(errors, _MOMENT).max(), errors.mean()
    return float(max(np.sqrt(worst) / _WORST, np.sqrt(usual) / _USUAL))


def is_quiet(whole: Print, part: slice) -> bool:
    """Whether nothing stands out there from the hiss or the music behind it all."""
    levels = whole.max(axis=1).astype(int)
    behind = max(levels.max() - _DEPTH, np.percentile(levels, 10) + _STANDS_OUT)
    return bool(levels[part].max(initial=0) <= behind)


@cache
def _filters() -> NDArray[np.float32]:
    """Triangles, evenly spaced in mels, and raised by 3 dB an octave for the consonants."""
    hertz = np.fft.rfftfreq(len(_WINDOW), 1 / SAMPLE_RATE)[:, None]
    centres, step = np.linspace(np.log(_LOWEST + 700), np.log(_HIGHEST + 700), BANDS, retstep=True)
    triangles = np.maximum(0, 1 - np.abs(np.log(hertz + 700) - centres) / step)
    return np.asarray(triangles * np.hypot(1, hertz / 500), np.float32)
