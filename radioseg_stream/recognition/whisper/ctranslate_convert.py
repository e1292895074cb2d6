"""Converts a Transformers Whisper checkpoint to CTranslate2's format, without torch."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray

from radioseg_stream.recognition.whisper.checkpoint import Checkpoint


def _linear(spec: Any, model: Checkpoint, *names: str) -> None:
    weight, spec.bias = model.linear(*names)
    if weight.ndim == 2:
        _quantize(spec, weight)
    else:
        spec.weight = weight


def _norm(spec: Any, model: Checkpoint, name: str) -> None:
    spec.gamma, spec.beta = model.norm(name)


def _quantize(spec: Any, weight: NDArray[np.float32]) -> None:
    peak = np.abs(weight).max(axis=1)
    spec.weight_scale = (127 / np.where(peak == 0, 127, peak)).astype(np.float32)
    spec.weight = np.rint(weight * spec.weight_scale[:, None]).astype(np.int8)


def _fill_stack(spec: Any, model: Checkpoint, stack: str) -> None:
    spec.position_encodings.encodings = model[f"{stack}.embed_positions.weight"]
    _norm(spec.layer_norm, model, f"{stack}.layer_norm")
    for index, layer in enumerate(spec.layer):
        name = f"{stack}.layers.{index}"
        own = layer.self_attention
        _norm(own.layer_norm, model, f"{name}.self_attn_layer_norm")
        _linear(own.linear[0], model, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        _linear(own.linear[1], model, f"{name}.self_attn.out_proj")
        if stack == "decoder":
            cross = layer.attention
            _norm(cross.layer_norm, model, f"{name}.encoder_attn_layer_norm")
            for linear, parts in zip(cross.linear, (["q"], ["k", "v"], ["out"]), strict=True):
                _linear(linear, model, *(f"{name}.encoder_attn.{part}_proj" for part in parts))
        _norm(layer.ffn.layer_norm, model, f"{name}.final_layer_norm")
        _linear(layer.ffn.linear_0, model, f"{name}.fc1")
        _linear(layer.ffn.linear_1, model, f"{name}.fc2")


def convert(checkpoint: Path, target: Path, *, japanese_only: bool = True) -> None:
    """Write an int8 model into the existing folder `target`."""
    model = Checkpoint(checkpoint)
    config, numbers = model.config, model.tokenizer.get_vocab()
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _linear(spec.encoder.conv1, model, "encoder.conv1")
    _linear(spec.encoder.conv2, model, "encoder.conv2")
    _fill_stack(spec.encoder, model, "encoder")
    _fill_stack(spec.decoder, model, "decoder")

    kept = model.japanese_tokens() if japanese_only else list(range(config["vocab_size"]))
    embeddings = model["decoder.embed_tokens.weight"][kept]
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
