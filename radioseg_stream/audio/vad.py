"""Voice detectors. The model is shared; each stream has a detector of its own."""

import importlib.util
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.units import SAMPLE_RATE

FRAME = 512  # samples per decision


class Detector(Protocol):
    hangover: int  # frames for which it still reports speech after speech has ended

    def __call__(self, block: NDArray[np.float32]) -> list[bool]:
        """Whether each frame of the block is speech."""


@cache
def _silero_session() -> Any:
    import onnxruntime

    package = importlib.util.find_spec("faster_whisper")
    assert package and package.origin
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    options.log_severity_level = 3
    model = Path(package.origin).parent / "assets" / "silero_vad_v6.onnx"
    return onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])


class Silero:
    hangover = 2

    _CONTEXT = 64
    _ONSET, _OFFSET = 0.5, 0.35
    # The end of a sentence fades, and in noise Silero then all but loses it.
    _NOISY, _OFFSET_IN_NOISE = 10 ** (-15 / 10), 0.07  # the power of pauses over that of speech
    _POWER_MEMORY = 0.98  # per frame
    # Silero loses confidence on endless streams, so its state is renewed in the first pause after
    # 30 s, and after 2 minutes in any case.
    _RENEW_AFTER, _RENEW_BY, _RENEW_PAUSE = 940, 3750, 20

    def __init__(self) -> None:
        self._tail = np.zeros(self._CONTEXT, np.float32)
        self._speaking = False
        self._quiet = 0
        self._power = {False: 0.0, True: 0.0}  # of pauses, and of speech
        self._renew()

    def _renew(self) -> None:
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)
        self._age = 0

    def __call__(self, block: NDArray[np.float32]) -> list[bool]:
        if self._age > (self._RENEW_AFTER if self._quiet > self._RENEW_PAUSE else self._RENEW_BY):
            self._renew()
        joined = np.concatenate([self._tail, block])
        self._tail = joined[-self._CONTEXT :]
        frames = np.lib.stride_tricks.sliding_window_view(joined, FRAME + self._CONTEXT)[::FRAME]
        chances, self._hidden, self._cell = _silero_session().run(
            None, {"input": np.ascontiguousarray(frames), "h": self._hidden, "c": self._cell}
        )
        decisions = []
        powers = np.square(block).reshape(-1, FRAME).mean(axis=1).tolist()
        for chance, power in zip(chances.ravel().tolist(), powers, strict=True):
            noisy = self._power[False] > self._NOISY * self._power[True]
            offset = self._OFFSET_IN_NOISE if noisy else self._OFFSET
            self._speaking = chance >= (offset if self._speaking else self._ONSET)
            self._power[self._speaking] += (1 - self._POWER_MEMORY) * (
                power - self._power[self._speaking]
            )
            self._quiet = 0 if self._speaking else self._quiet + 1
            decisions.append(self._speaking)
        self._age += len(decisions)
        return decisions


class WebRtc:
    """Lighter than Silero, but it takes most music for speech."""

    hangover = 3

    _WINDOW = 480  # it accepts 30 ms, a little less than a frame

    def __init__(self) -> None:
        import webrtcvad

        self._vad = webrtcvad.Vad(3)

    def __call__(self, block: NDArray[np.float32]) -> list[bool]:
        frames = (np.clip(block, -1, 1) * 32767).astype("<i2").reshape(-1, FRAME)
        return [self._vad.is_speech(f[: self._WINDOW].tobytes(), SAMPLE_RATE) for f in frames]


DETECTORS: dict[str, Callable[[], Detector]] = {"silero": Silero, "webrtc": WebRtc}
