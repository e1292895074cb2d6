"""paraphrase-multilingual-MiniLM-L12-v2, on ONNX Runtime. The product never loads it."""

import tempfile
from itertools import count, takewhile
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from radioseg_stream.recognition.whisper.graph import Graph

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
HEADS, WIDTH = 12, 384


def folder():
    return Path(
        snapshot_download(NAME, revision=REVISION, allow_patterns=["*.json", "model.safetensors"])
    )


def add_layers(graph, x, weights):
    """All that follows the sum of the embeddings, for as many layers as `weights` has."""

    def pair(name):
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def norm(x, name):
        return graph.op("LayerNormalization", x, *pair(f"{name}.LayerNorm"), epsilon=1e-12)

    def added(x, y, name):
        return norm(graph.op("Add", x, graph.linear(y, *pair(f"{name}.dense"))), name)

    x, names = norm(x, "embeddings"), (f"encoder.layer.{index}" for index in count())
    for layer in takewhile(lambda name: f"{name}.output.dense.bias" in weights, names):
        parts = (
            graph.linear(x, *pair(f"{layer}.attention.self.{part}"))
            for part in ("query", "key", "value")
        )
        y = graph.op("MultiHeadAttention", *parts, num_heads=HEADS, domain="com.microsoft")
        x = added(x, y, f"{layer}.attention.output")
        y = graph.op("Gelu", graph.linear(x, *pair(f"{layer}.intermediate.dense")))
        x = added(x, y, f"{layer}.output")
    return x


class MiniLM:
    def __init__(self):
        import onnxruntime

        self.weights = load_file(folder() / "model.safetensors")
        self.tokenizer = Tokenizer.from_file(str(folder() / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(128)
        with tempfile.TemporaryDirectory() as scratch:
            graph = Graph(Path(scratch, "minilm.onnx"), by_row=True)
            path = graph.save({"y": add_layers(graph, graph.input("x"), self.weights)})
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            self.session = onnxruntime.InferenceSession(str(path), options)

    def embed(self, texts):
        """Mean-pooled vectors. Texts of equal length share a batch, so none needs padding."""
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]
        lengths = np.array([len(ids) for ids in tokens])
        vectors = np.zeros((len(tokens), WIDTH), np.float32)
        words, places, types = (
            self.weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, 1 + (len(rows) - 1) * length // 1024):
                x = words[[tokens[row] for row in batch]] + places[:length] + types[0]
                vectors[batch] = self.session.run(None, {"x": x})[0].mean(axis=1)
        return vectors
