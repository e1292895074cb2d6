"""Evens out how a recording was wired and how loud it is, one fixed block at a time."""

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.audio.vad import FRAME

BLOCK = 2048  # samples; every stage that keeps a running figure updates it once per block

_QUIET_SPAN = 5  # frames over which the quietest point is judged
_MIX_MEMORY = 0.97  # per block: about four seconds
_TARGET_PEAK = 0.5  # of full scale
_MAX_GAIN = 100.0  # 40 dB; more would turn the hiss of a silent line into sound
_PEAK_DECAY = 0.99  # per block: 0.7 dB a second


class Downmixer:
    """Mixes channels along their principal axis.

    A plain average halves speech that is on one channel and cancels speech whose channels are in
    opposite phase. This gives the average for ordinary stereo, and the speech in both cases.
    """

    def __init__(self, channels: int) -> None:
        self._covariance = np.zeros((channels, channels))
        self._weights = np.full(channels, 1 / channels)

    def __call__(self, block: NDArray[np.float32]) -> NDArray[np.float32]:
        if len(block) == 1:
            return np.asarray(block[0])
        centred = block - block.mean(axis=1, keepdims=True)
        self._covariance = _MIX_MEMORY * self._covariance + centred @ centred.T
        if self._covariance.trace() > 1e-12:
            axis = np.linalg.eigh(self._covariance)[1][:, -1]
            self._weights = axis / np.abs(axis).sum() * (1 if axis @ self._weights >= 0 else -1)
        return np.asarray(self._weights @ block, np.float32)


class Leveller:
    """Automatic gain, quick to fall and slow to rise, so that pauses stay quiet."""

    def __init__(self) -> None:
        self._peak = 0.0

    def __call__(self, block: NDArray[np.float32]) -> NDArray[np.float32]:
        self._peak = max(self._peak * _PEAK_DECAY, float(np.abs(block).max()))
        return block * np.float32(_TARGET_PEAK / max(self._peak, _TARGET_PEAK / _MAX_GAIN))


def quietest(samples: NDArray[np.float32]) -> int:
    """The best place to cut speech that has no pause."""
    frames = samples[: len(samples) - len(samples) % FRAME].reshape(-1, FRAME)
    energy = np.convolve(np.square(frames).sum(axis=1), np.ones(_QUIET_SPAN), "valid")
    return (int(energy.argmin()) + _QUIET_SPAN // 2) * FRAME
