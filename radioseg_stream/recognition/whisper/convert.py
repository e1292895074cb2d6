"""Converts a Transformers Whisper checkpoint to CTranslate2's format, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

END_OF_TEXT = "<|endoftext|>"

_JAPANESE_BLOCKS = ((0x3000, 0x30FF), (0x4E00, 0x9FFF), (0xFF01, 0xFF5E))
_LONGEST_LATIN_TOKEN = 2
_COMMON_TOKENS = 20_000


class _Weights:
    """Reads one tensor at a time, so that only the converted model is ever in memory."""

    def __init__(self, folder: Path) -> None:
        self._files = {}
        for path in sorted(folder.glob("model*.safetensors")):
            with safe_open(path, "numpy") as file:
                self._files.update(dict.fromkeys(file.keys(), path))

    def __contains__(self, name: str) -> bool:
        return f"model.{name}" in self._files

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        with safe_open(self._files[f"model.{name}"], "numpy") as file:
            return np.asarray(file.get_tensor(f"model.{name}"), np.float32)

    def linear(self, spec: Any, *names: str) -> None:
        """Fill a layer from one or more stacked ones. Whisper's key layers have no bias."""
        weights = [self[f"{name}.weight"] for name in names]
        spec.bias = np.concatenate(
            [
                self[f"{name}.bias"] if f"{name}.bias" in self else np.zeros(len(weight), "f4")
                for name, weight in zip(names, weights, strict=True)
            ]
        )
        stacked = np.concatenate(weights)
        if stacked.ndim == 2:
            _quantize(spec, stacked)
        else:
            spec.weight = stacked

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]


def _quantize(spec: Any, weight: NDArray[np.float32]) -> None:
    peak = np.abs(weight).max(axis=1)
    spec.weight_scale = (127 / np.where(peak == 0, 127, peak)).astype(np.float32)
    spec.weight = np.rint(weight * spec.weight_scale[:, None]).astype(np.int8)


def _fill_stack(spec: Any, weights: _Weights, stack: str) -> None:
    spec.position_encodings.encodings = weights[f"{stack}.embed_positions.weight"]
    weights.norm(spec.layer_norm, f"{stack}.layer_norm")
    for index, layer in enumerate(spec.layer):
        name = f"{stack}.layers.{index}"
        own = layer.self_attention
        weights.norm(own.layer_norm, f"{name}.self_attn_layer_norm")
        weights.linear(own.linear[0], *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        weights.linear(own.linear[1], f"{name}.self_attn.out_proj")
        if stack == "decoder":
            cross = layer.attention
            weights.norm(cross.layer_norm, f"{name}.encoder_attn_layer_norm")
            for linear, parts in zip(cross.linear, (["q"], ["k", "v"], ["out"]), strict=True):
                weights.linear(linear, *(f"{name}.encoder_attn.{part}_proj" for part in parts))
        weights.norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
        weights.linear(layer.ffn.linear_0, f"{name}.fc1")
        weights.linear(layer.ffn.linear_1, f"{name}.fc2")


def occurs_in_japanese(piece: str, rank: int) -> bool:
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


def convert(checkpoint: Path, target: Path, *, japanese_only: bool = True) -> None:
    """Write an int8 model into the existing folder `target`.

    With `japanese_only`, the output layer keeps only the tokens that Japanese can use. The
    decoder reads that layer from memory once per token, so this is a large part of its cost.
    """
    config = json.loads((checkpoint / "config.json").read_text(encoding="utf-8"))
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    numbers = tokenizer.get_vocab()
    weights = _Weights(checkpoint)
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    weights.linear(spec.encoder.conv1, "encoder.conv1")
    weights.linear(spec.encoder.conv2, "encoder.conv2")
    _fill_stack(spec.encoder, weights, "encoder")
    _fill_stack(spec.decoder, weights, "decoder")

    kept = list(range(config["vocab_size"]))
    if japanese_only:
        special = range(numbers[END_OF_TEXT], numbers["<|notimestamps|>"] + 2)
        kept = [i for i in range(special.start) if occurs_in_japanese(tokenizer.decode([i]), i)]
        kept += special
    embeddings = weights["decoder.embed_tokens.weight"][kept]
    _quantize(spec.decoder.embeddings, embeddings)
    _quantize(spec.decoder.projection, embeddings)
    tokens = {number: token for token, number in numbers.items()}
    spec.register_vocabulary([tokens.get(i, f"<|extra {i}|>") for i in kept])

    position = {token: index for index, token in enumerate(kept)}
    for ours, theirs in (
        ("suppress_ids", "suppress_tokens"),
        ("suppress_ids_begin", "begin_suppress_tokens"),
    ):
        setattr(spec.config, ours, [position[i] for i in config.get(theirs) or [] if i in position])
    spec.config.lang_ids = [position[numbers["<|ja|>"]]]
    spec.config.alignment_heads = []
    spec.validate()
    spec.optimize()
    spec.save(str(target))
    shutil.copyfile(checkpoint / "tokenizer.json", target / "tokenizer.json")
