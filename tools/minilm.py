"""paraphrase-multilingual-MiniLM-L12-v2 in NumPy, for the comparison with `textsplit`.

The product never loads it.
"""

from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS = HEADS = 12


class MiniLM:
    def __init__(self):
        folder = Path(snapshot_download(NAME, allow_patterns=["*.json", "model.safetensors"]))
        self.weights = load_file(folder / "model.safetensors")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(128)

    def embed(self, texts):
        """Mean-pooled vectors. Texts of equal length share a batch, so none needs padding."""
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]
        lengths = np.array([len(ids) for ids in tokens])
        vectors = np.zeros((len(tokens), 384), np.float32)
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, 1 + len(rows) * length // 1024):
                if len(batch):
                    vectors[batch] = self._forward(np.array([tokens[row] for row in batch]))
        return vectors

    def _linear(self, x, name):
        flat = x.reshape(-1, x.shape[-1]) @ self.weights[f"{name}.weight"].T
        return (flat + self.weights[f"{name}.bias"]).reshape(*x.shape[:-1], -1)

    def _norm(self, x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]

    def _forward(self, ids):
        count, length = ids.shape
        x = self._norm(
            self.weights["embeddings.word_embeddings.weight"][ids]
            + self.weights["embeddings.position_embeddings.weight"][:length]
            + self.weights["embeddings.token_type_embeddings.weight"][0],
            "embeddings",
        )
        for index in range(LAYERS):
            layer = f"encoder.layer.{index}"
            query, key, value = (
                self._linear(x, f"{layer}.attention.self.{part}")
                .reshape(count, length, HEADS, -1)
                .swapaxes(1, 2)
                for part in ("query", "key", "value")
            )
            attention = softmax(query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5, axis=-1)
            mixed = (attention @ value).swapaxes(1, 2).reshape(x.shape)
            name = f"{layer}.attention.output"
            x = self._norm(x + self._linear(mixed, f"{name}.dense"), name)
            hidden = self._linear(x, f"{layer}.intermediate.dense")
            hidden *= (1 + erf(hidden / 2**0.5)) / 2
            x = self._norm(x + self._linear(hidden, f"{layer}.output.dense"), f"{layer}.output")
        return x.mean(axis=1)
