"""Asks the model to fill in a blank, once with the word that was heard and once with another."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Postfix, Prefix

GRAPH, TOKENS = "proofreader.onnx", "tokens.json"
MOST_TOKENS = 80  # of a word and its surroundings

_AROUND = 24  # characters on each side
_START, _END = 0, 2  # tokens

Tokens = tuple[int, ...]


class Cloze:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, ["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENS))
        self._space = self._tokenizer.get_vocab_size()  # a text begins with one
        self._mask = self._space + 1
        self._chances = lru_cache(64)(self._run)  # rivals for one place share their blanks

    def __call__(self, left: str, heard: str, other: str, right: str) -> tuple[float, float]:
        """The log chance of each word, as far as their tokens differ."""
        texts = (left[-_AROUND:] + word + right[:_AROUND] for word in (heard, other))
        both = [(_START, self._space, *self._tokenizer.encode(text).ids, _END) for text in texts]
        if both[0] == both[1]:  # it knows neither's characters
            return 0.0, 0.0
        # What is only put in or left out is judged with the token after it.
        first = Prefix.similarity(*both)
        last = Postfix.similarity(*(tokens[first + 1 :] for tokens in both))
        ours, theirs = (self._fit(tokens, first, len(tokens) - last) for tokens in both)
        return ours, theirs

    def _fit(self, tokens: Tokens, first: int, end: int) -> float:
        """The blank is filled in from the left."""
        total = 0.0
        for at in range(first, end):
            blanked = (*tokens[:at], *[self._mask] * (end - at), *tokens[end:])
            total += self._chances(blanked, at).item(tokens[at])
        return total

    def _run(self, tokens: Tokens, at: int) -> NDArray[np.float32]:
        inputs = {"tokens": np.array([tokens]), "asked": np.array([[0, at]])}
        return np.asarray(self._session.run(None, inputs)[0][0])
