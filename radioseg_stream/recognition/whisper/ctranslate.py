"""Whisper on CTranslate2, which cannot be given the fitted runner's sample of silence.

On a GPU it hears full windows. On a CPU it first tries a window not much longer than the clip,
filled with features of zero, which Whisper takes for the end of a recording. The decoder is also
shown a few late frames of a full blank window, without which it says the sentence again.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import ctranslate2
import numpy as np

from radioseg_stream.errors import RecogniserError
from radioseg_stream.recognition.whisper.runner import (
    FRAMES_PER_SECOND,
    FULL_WINDOW,
    Draft,
    Table,
    features_of,
    most_tokens,
)
from radioseg_stream.recognition.whisper.tokens import START
from radioseg_stream.units import SAMPLE_RATE, Samples

_COMPUTE_TYPES = {
    "cpu": ("int8", "float32"),
    "cuda": ("int8_float16", "float16", "int8", "float32"),
}
_SHORTEST_WINDOW, _PADDING = 350, 75  # frames; with less, large models often return nothing
_BLANK_FRAMES = 40
_LONGEST_TEXT = 448  # tokens, of which CTranslate2 generates up to half


def require_gpu() -> None:
    if not ctranslate2.get_cuda_device_count():
        raise RecogniserError("CUDA cannot be used: no NVIDIA GPU with a working driver was found")


class CTranslateRunner:
    tells_times = False

    def __init__(self, folder: Path, device: str, workers: int) -> None:
        supported = ctranslate2.get_supported_compute_types(device)
        kind = next(each for each in _COMPUTE_TYPES[device] if each in supported)
        self._on_cpu = device == "cpu"
        self._model = ctranslate2.models.Whisper(
            str(folder), device, compute_type=kind, inter_threads=workers, intra_threads=1
        )
        if not self._on_cpu:  # CUDA's libraries are loaded only now, and may be missing
            self.hear([np.zeros(SAMPLE_RATE, np.float32)], True)

    def hear(self, clips: Sequence[Samples], closely: bool) -> list[Draft]:
        if closely or not self._on_cpu:
            return [self._decode([clip], [self._encode(clip, FULL_WINDOW)])[0] for clip in clips]
        lengths = (len(clip) * FRAMES_PER_SECOND // SAMPLE_RATE + _PADDING for clip in clips)
        windows = [min(max(length, _SHORTEST_WINDOW), FULL_WINDOW) for length in lengths]
        encoded = map(self._encode, clips, windows)
        return self._decode(
            clips, [self._filled(each, max(windows) + _BLANK_FRAMES) for each in encoded]
        )

    def _encode(self, clip: Samples, frames: int) -> Table:
        window = np.zeros((1, self._model.n_mels, 2 * frames), np.float32)
        if len(clip):
            features = features_of(clip, self._model.n_mels)[:, : 2 * frames]
            window[0, :, : features.shape[1]] = features
        encoded = self._model.encode(ctranslate2.StorageView.from_array(window), to_cpu=True)
        return np.asarray(np.array(encoded.to(ctranslate2.DataType.float32))[0], np.float32)

    @cached_property
    def _blank(self) -> Table:
        return self._encode(np.zeros(0, np.float32), FULL_WINDOW)

    def _filled(self, encoded: Table, frames: int) -> Table:
        places = np.linspace(
            min(len(encoded), FULL_WINDOW - 1), FULL_WINDOW - 1, frames - len(encoded)
        )
        return np.concatenate([encoded, self._blank[places.astype(int)]])

    def _decode(self, clips: Sequence[Samples], encoded: list[Table]) -> list[Draft]:
        results = self._model.generate(
            ctranslate2.StorageView.from_array(np.stack(encoded)),
            [START] * len(clips),
            beam_size=1,
            max_length=min(_LONGEST_TEXT, 2 * max(map(most_tokens, clips))),
            return_scores=True,
        )
        drafts = []
        for clip, result in zip(clips, results, strict=True):
            tokens = result.sequences[0]  # it tells no times, so they are spread evenly
            times = np.linspace(0, len(clip) / SAMPLE_RATE, len(tokens), endpoint=False)
            drafts.append(Draft(tokens, times.tolist(), result.scores[:1] * len(tokens)))
        return drafts
