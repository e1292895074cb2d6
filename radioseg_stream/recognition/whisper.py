"""Whisper, with the encoder's window fitted to each utterance.

The encoder's cost follows its window, so it is given the utterance and little more. But Whisper
learnt that speech is followed by silence up to 30 s, and without that it says the sentence again.
So the decoder is also shown frames from a full window of silence, encoded once. The same frames
pad utterances of unequal length, which lets them be encoded singly and decoded together.
"""

import ctypes
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.typing import NDArray
from tokenizers.decoders import ByteLevel

from radioseg_stream.errors import RecogniserError
from radioseg_stream.recognition.cleanup import clean_transcript
from radioseg_stream.units import SAMPLE_RATE, Samples

Encoded = NDArray[np.float32]

_PROMPT = ["<|startoftranscript|>", "<|ja|>", "<|transcribe|>", "<|notimestamps|>"]
_SILENCE_FILE = "silence.npy"
_FRAMES_PER_SECOND = 50
_FULL_WINDOW = 30
_PADDING = 0.3  # seconds
_LONE_WORD, _LONE_WORD_WINDOW = 1.5, 4.0  # seconds; in a tight window a lone word loops
_SILENT_FRAMES = 80
_THINNED_FROM = 8.0  # seconds; of longer utterances the decoder sees two frames in three
_FRAMES_PER_TOKEN = 3.5  # nobody speaks faster; it ends a loop early
_LEAST_LOG_CHANCE = -1.8  # per token


class Whisper:
    """One copy of the weights, which `workers` threads may use at once."""

    def __init__(self, folder: Path, device: str = "cpu", workers: int = 1) -> None:
        _keep_freed_memory()
        try:
            self._model = ctranslate2.models.Whisper(
                str(folder), device, compute_type="int8", inter_threads=workers, intra_threads=1
            )
            self._features = FeatureExtractor(feature_size=self._model.n_mels)
            if (folder / _SILENCE_FILE).is_file():
                self.silence: Encoded = np.load(folder / _SILENCE_FILE)
            else:
                self.silence = self.encode(np.zeros(_FULL_WINDOW * SAMPLE_RATE, np.float32))
        except (RuntimeError, ValueError, OSError, EOFError) as error:
            raise RecogniserError(
                f"cannot load the recogniser in {folder} on {device}: {error}"
            ) from error

    def encode(self, samples: Samples) -> Encoded:
        seconds = len(samples) / SAMPLE_RATE
        seconds = _LONE_WORD_WINDOW if seconds < _LONE_WORD else seconds + _PADDING
        frames = 2 * int(min(seconds, _FULL_WINDOW) * _FRAMES_PER_SECOND)
        padded = np.pad(samples, (0, max(0, int(seconds * SAMPLE_RATE) - len(samples))))
        features = np.ascontiguousarray(self._features(padded)[None, :, :frames], np.float32)
        encoded = self._model.encode(ctranslate2.StorageView.from_array(features), to_cpu=True)
        states: Encoded = np.array(encoded.to(ctranslate2.DataType.float32))[0]
        return (
            np.delete(states, np.s_[2::3], 0) if _THINNED_FROM < seconds < _FULL_WINDOW else states
        )

    def decode(self, batch: Sequence[Encoded]) -> list[str]:
        longest = max(map(len, batch))
        frames = longest + _SILENT_FRAMES
        frames += frames == self._model.n_mels  # or CTranslate2 takes them for raw features
        stacked = np.stack([self._followed_by_silence(encoded, frames) for encoded in batch])
        results = self._model.generate(
            ctranslate2.StorageView.from_array(stacked),
            [_PROMPT] * len(batch),
            beam_size=1,
            # CTranslate2 generates up to half of this.
            max_length=min(448, 2 * (8 + int(longest / _FRAMES_PER_TOKEN))),
            return_scores=True,
        )
        texts = []
        for result in results:
            tokens = [token for token in result.sequences[0] if not token.startswith("<|")]
            heard = result.scores[0] >= _LEAST_LOG_CHANCE
            texts.append(clean_transcript(ByteLevel().decode(tokens)) if heard else "")
        return texts

    def _followed_by_silence(self, encoded: Encoded, frames: int) -> Encoded:
        last = len(self.silence) - 1
        places = np.linspace(
            np.clip(len(encoded) + 10, 200, last - 100), last, frames - len(encoded)
        )
        return np.concatenate([encoded, self.silence[places.astype(int)]])


def save_silence(folder: Path) -> None:
    np.save(folder / _SILENCE_FILE, Whisper(folder).silence)


def _keep_freed_memory() -> None:
    """glibc hands large buffers back at once, and page faults then take a tenth of the time."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # other C libraries have no mallopt
            mallopt = ctypes.CDLL(None).mallopt
            trim_threshold, mmap_threshold = -1, -3
            mallopt(mmap_threshold, 16 << 20)
            mallopt(trim_threshold, 64 << 20)
