"""Turns XLM-RoBERTa base, as Transformers saves it, into a Japanese model a tenth of its size."""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open

from radioseg_stream.recognition.proofreading import bert
from radioseg_stream.recognition.proofreading.cloze import GRAPH, MOST_TOKENS, TOKENS
from radioseg_stream.recognition.whisper.checkpoint import Weight
from radioseg_stream.recognition.whisper.graph import Graph

_WORDS = "embeddings.word_embeddings.weight"
_SPACE, _MASK = 6, -1  # the numbers of those tokens
_FIRST_PLACE = 2
_BLOCK = 32  # inputs that share a scale


class _Blocks(Graph):
    """A few of this model's activations dwarf the rest. With one scale for a whole row, the log
    odds of a word are off by 1.7; with one for each block, by 0.4.
    """

    def linear(self, x: str, weight: Weight, bias: Weight) -> str:
        blocks = weight.reshape(len(weight), -1, _BLOCK)
        scale = np.maximum(np.abs(blocks).max(axis=2, keepdims=True), 1e-9) / np.float32(127)
        whole = (np.rint(blocks / scale) + 128).astype(np.uint8)
        shape = {"N": len(weight), "K": weight.shape[1], "block_size": _BLOCK, "bits": 8}
        inputs = (x, whole, scale.ravel(), "", "", bias)
        return self.op("MatMulNBits", *inputs, **shape, accuracy_level=4, domain="com.microsoft")


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    if (config["model_type"], config["hidden_size"]) != ("xlm-roberta", 768):
        raise ValueError("it is of another kind or size")
    kept, tokenizer = bert.japanese_tokens(source, lambda token: True)
    tokenizer.save(str(target / TOKENS))
    kept += [_SPACE, config["vocab_size"] + _MASK]
    with safe_open(source / "model.safetensors", "numpy") as file:
        names = {name.removeprefix("roberta."): name for name in file.keys()}  # noqa: SIM118
        rows = file.get_slice(names.pop(_WORDS))  # two thirds of the model
        words = np.concatenate([rows[n : n + 1] for n in kept], dtype=np.float32)
        weights = {name: np.asarray(file.get_tensor(key), "f4") for name, key in names.items()}
    places = weights["embeddings.position_embeddings.weight"][_FIRST_PLACE:][:MOST_TOKENS]
    places = places + weights["embeddings.token_type_embeddings.weight"][0]
    dense, norm = (
        (weights[f"lm_head.{name}.weight"], weights[f"lm_head.{name}.bias"])
        for name in ("dense", "layer_norm")
    )
    graph = _Blocks(target / GRAPH, by_row=True)
    x = bert.add_embeddings(graph, graph.input("tokens", whole=True), words, places)
    x = graph.op("GatherND", bert.add_layers(graph, x, weights), graph.input("asked", whole=True))
    x = graph.op("LayerNormalization", graph.op("Gelu", graph.linear(x, *dense)), *norm)
    scores = graph.linear(x, words, weights["lm_head.bias"][kept])
    graph.save({"chances": graph.op("LogSoftmax", scores)})
