"""Whisper, with the encoder's window fitted to each utterance.

The encoder's cost follows its window, so it is given the utterance and little more. The rest of the
window is blank (features of zero), which Whisper takes for the end of a recording; in digital
silence it mishears far more. Whisper also learnt that a window lasts 30 s, and says the sentence
again unless it sees that much. So the decoder is shown a few late frames of a full blank window,
encoded once. The same frames pad utterances of unequal length, which lets them be encoded singly
and decoded together.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.typing import NDArray
from tokenizers.decoders import ByteLevel

from radioseg_stream.errors import RecogniserError
from radioseg_stream.files import atomic_path
from radioseg_stream.recognition.protocol import Transcript
from radioseg_stream.recognition.whisper.cleanup import clean_transcript
from radioseg_stream.units import SAMPLE_RATE, Samples

Encoded = NDArray[np.float32]

BLANK_FILE = "blank.npy"

_PROMPT = ["<|startoftranscript|>", "<|ja|>", "<|transcribe|>", "<|notimestamps|>"]
_FRAMES_PER_SECOND = 50
_SHORTEST_WINDOW, _FULL_WINDOW = 4.0, 30.0  # seconds
_PADDING = 0.3  # seconds
_BLANK_FRAMES = 40
_THINNED_FROM = 8.0  # seconds; of longer utterances the decoder sees two frames in three
_FRAMES_PER_TOKEN = 3.5  # nobody speaks faster; it ends a loop early
_LEAST_LOG_CHANCE = -1.8  # per token


class Whisper:
    """One copy of the weights, which `workers` threads may use at once."""

    def __init__(self, folder: Path, device: str = "cpu", workers: int = 1) -> None:
        try:
            self._model = ctranslate2.models.Whisper(
                str(folder), device, compute_type="int8", inter_threads=workers, intra_threads=1
            )
            self._features = FeatureExtractor(feature_size=self._model.n_mels)
            if (folder / BLANK_FILE).is_file():
                self.blank: Encoded = np.load(folder / BLANK_FILE)
            else:
                self.blank = self._encode(np.zeros((self._model.n_mels, 0), "f4"), _FULL_WINDOW)
        except (RuntimeError, ValueError, OSError, EOFError) as error:
            raise RecogniserError(
                f"cannot load the recogniser in {folder} on {device}: {error}"
            ) from error

    def transcribe(self, clips: Sequence[Samples]) -> list[list[Transcript]]:
        heard = self._decode([self._listen(clip) for clip in clips])
        return [
            [Transcript(text, 0, len(clip) / SAMPLE_RATE, chance)] if text else []
            for clip, (text, chance) in zip(clips, heard, strict=True)
        ]

    def _listen(self, samples: Samples) -> Encoded:
        seconds = min(max(len(samples) / SAMPLE_RATE + _PADDING, _SHORTEST_WINDOW), _FULL_WINDOW)
        encoded = self._encode(self._features(samples), seconds)
        return np.delete(encoded, np.s_[2::3], 0) if seconds > _THINNED_FROM else encoded

    def _decode(self, batch: Sequence[Encoded]) -> list[tuple[str, float]]:
        longest = max(map(len, batch))
        frames = longest + _BLANK_FRAMES  # above n_mels, or CTranslate2 takes them for features
        stacked = np.stack([self._followed_by_blank(encoded, frames) for encoded in batch])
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
            text = clean_transcript(ByteLevel().decode(tokens)) if heard else ""
            texts.append((text, math.exp(result.scores[0])))
        return texts

    def _encode(self, features: NDArray[np.float32], seconds: float) -> Encoded:
        window = np.zeros((1, len(features), 2 * int(seconds * _FRAMES_PER_SECOND)), np.float32)
        window[0, :, : features.shape[1]] = features[:, : window.shape[2]]
        encoded = self._model.encode(ctranslate2.StorageView.from_array(window), to_cpu=True)
        states: Encoded = np.array(encoded.to(ctranslate2.DataType.float32))[0]
        return states

    def _followed_by_blank(self, encoded: Encoded, frames: int) -> Encoded:
        last = len(self.blank) - 1
        places = np.linspace(
            np.clip(len(encoded) + 10, 200, last - 100), last, frames - len(encoded)
        )
        return np.concatenate([encoded, self.blank[places.astype(int)]])


def save_blank(folder: Path) -> None:
    """Encoding a full window takes seconds, which this saves at every start."""
    with atomic_path(folder / BLANK_FILE, overwrite=True) as scratch, scratch.open("wb") as file:
        np.save(file, Whisper(folder).blank)
