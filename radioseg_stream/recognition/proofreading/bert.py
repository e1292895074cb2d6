"""BERT's layers as an ONNX graph, and the part of XLM-R's tokens that Japanese uses."""

import json
import re
from collections.abc import Callable, Mapping
from itertools import count, takewhile
from pathlib import Path

import numpy as np
from onnx import TensorProto
from tokenizers import Tokenizer, models

from radioseg_stream.recognition.whisper.checkpoint import Weight
from radioseg_stream.recognition.whisper.graph import Graph

_UNKNOWN = 3  # the number of that token
_HEADS = 12


def japanese_tokens(folder: Path, is_used: Callable[[str], bool]) -> tuple[list[int], Tokenizer]:
    """Their numbers in the model, and a tokenizer. `is_used` tells runs of kanji from Chinese ones,
    and picks the abbreviations and the special tokens.
    """

    def is_wanted(token: str) -> bool:
        if token.encode("cp932", "replace").decode("cp932") != token:
            return False
        if token.isascii():
            return len(token) == 1 or token.isdigit() or (token.isupper() and is_used(token))
        is_japanese = len(token) == 1 or re.search("[ぁ-ヿ]", token) or is_used(token)
        return bool(re.search("[、-ヿ一-鿿]", token) and is_japanese)

    tokens = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    kept = [n for n, (token, _) in enumerate(tokens) if n <= _UNKNOWN or is_wanted(token)]
    return kept, Tokenizer(models.Unigram([tuple(tokens[n]) for n in kept], _UNKNOWN))


def add_embeddings(graph: Graph, tokens: str, words: Weight, places: Weight) -> str:
    scale = np.abs(words).max(axis=1, keepdims=True) / 127
    x = graph.op("Gather", np.rint(words / scale).astype(np.int8), tokens)
    x = graph.op(
        "Mul", graph.op("Cast", x, to=TensorProto.FLOAT), graph.op("Gather", scale, tokens)
    )
    return graph.op("Add", x, graph.op("Slice", places, [0], graph.op("Shape", tokens, start=1)))


def add_layers(graph: Graph, x: str, weights: Mapping[str, Weight]) -> str:
    """All that follows the sum of the embeddings, for as many layers as `weights` has."""

    def pair(name: str) -> tuple[Weight, Weight]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def norm(x: str, name: str) -> str:
        return graph.op("LayerNormalization", x, *pair(f"{name}.LayerNorm"), epsilon=1e-12)

    def added(x: str, y: str, name: str) -> str:
        return norm(graph.op("Add", x, graph.linear(y, *pair(f"{name}.dense"))), name)

    x, names = norm(x, "embeddings"), (f"encoder.layer.{index}" for index in count())
    for layer in takewhile(lambda name: f"{name}.output.dense.bias" in weights, names):
        parts = (
            graph.linear(x, *pair(f"{layer}.attention.self.{part}"))
            for part in ("query", "key", "value")
        )
        y = graph.op("MultiHeadAttention", *parts, num_heads=_HEADS, domain="com.microsoft")
        x = added(x, y, f"{layer}.attention.output")
        y = graph.op("Gelu", graph.linear(x, *pair(f"{layer}.intermediate.dense")))
        x = added(x, y, f"{layer}.output")
    return x
