"""paraphrase-multilingual-MiniLM-L12-v2, on ONNX Runtime. The product never loads it."""

import tempfile
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from radioseg_stream.recognition.proofreading.bert import add_layers
from radioseg_stream.recognition.whisper.graph import Graph

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
WIDTH = 384


def folder():
    return Path(
        snapshot_download(NAME, revision=REVISION, allow_patterns=["*.json", "model.safetensors"])
    )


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
