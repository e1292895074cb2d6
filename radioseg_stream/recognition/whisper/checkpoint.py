"""A Whisper model as Transformers saves it, read without torch."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (it teaches NumPy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from radioseg_stream.recognition.whisper.tokens import END, LAST_SPECIAL

Weight = NDArray[np.float32]

_JAPANESE_BLOCKS = ((0x3000, 0x30FF), (0x4E00, 0x9FFF), (0xFF01, 0xFF5E))
_LONGEST_LATIN_TOKEN = 2
_COMMON_TOKENS = 20_000


class Checkpoint:
    """It reads one tensor at a time, so that the whole model is never in memory."""

    def __init__(self, folder: Path) -> None:
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        if (generation := folder / "generation_config.json").is_file():
            self.config |= {k: v for k, v in json.loads(generation.read_bytes()).items() if v}
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._files = {}
        for path in sorted(folder.glob("model*.safetensors")):
            with safe_open(path, "numpy") as file:
                self._files.update(dict.fromkeys(file.keys(), path))

    def __getitem__(self, name: str) -> Weight:
        with safe_open(self._files[f"model.{name}"], "numpy") as file:
            return np.asarray(file.get_tensor(f"model.{name}"), np.float32)

    def linear(self, *names: str) -> tuple[Weight, Weight]:
        """The weight and bias of one or more stacked layers. Whisper's key layers have no bias."""
        weights = [self[f"{name}.weight"] for name in names]
        biases = [
            self[f"{name}.bias"] if f"model.{name}.bias" in self._files else np.zeros(len(w), "f4")
            for name, w in zip(names, weights, strict=True)
        ]
        return np.concatenate(weights), np.concatenate(biases)

    def norm(self, name: str) -> tuple[Weight, Weight]:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def japanese_tokens(self) -> list[int]:
        """The decoder reads its output layer from memory once per token, so it keeps only these."""
        numbers = self.tokenizer.get_vocab()
        special = range(numbers[END], numbers[LAST_SPECIAL] + 2)
        texts = self.tokenizer.decode_batch([[number] for number in range(special.start)])
        return [*(i for i, text in enumerate(texts) if _occurs_in_japanese(text, i)), *special]


def _occurs_in_japanese(piece: str, rank: int) -> bool:
    """Whether a token can be part of a Japanese transcript.

    U+FFFD marks a fragment of a character, from which rare kanji are spelled. Of Latin words,
    the common names are kept, and the rest can be spelled from short pieces.
    """
    piece = piece.strip()
    if piece.isascii():
        name = piece.isupper() or (piece != piece.lower() and rank < _COMMON_TOKENS)
        return len(piece) <= _LONGEST_LATIN_TOKEN or piece.isdigit() or name
    return all(
        letter == "\ufffd" or any(low <= ord(letter) <= high for low, high in _JAPANESE_BLOCKS)
        for letter in piece
    )
