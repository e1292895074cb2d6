"""Where the current story began: a semi-Markov model, filtered forwards one unit at a time."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.stories.features import FEATURES, SHORTNESS, WINDOW, Matrix

WEIGHTS_FILE = Path(__file__).parent.parent / "data" / "boundary-weights.json"
WEIGHT_NAMES = (*FEATURES, *SHORTNESS)

Vector = NDArray[np.float64]


@cache
def shipped_weights() -> Vector:
    weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return np.array([weights[name] for name in WEIGHT_NAMES])


class Belief:
    def __init__(self, weights: Vector) -> None:
        self._weights, self._short_story = np.split(weights, [len(FEATURES)])
        # The chance that the current story began j units before the latest unit.
        self.starts = np.zeros(WINDOW + 1)
        # Row j: given that, the chance of a boundary k units before the latest unit.
        self._history = np.zeros((WINDOW + 1, WINDOW + 1))

    @property
    def boundaries(self) -> Vector:
        """The chance of a boundary k units before the latest unit, whatever came after it."""
        return self.starts @ self._history

    def feed(self, features: Matrix, shortness: Matrix, bonus: float = 0.0) -> None:
        if not self.starts.any():
            self.starts[0] = 1
            return
        ending = self.starts * np.exp(shortness @ self._short_story)
        history = np.zeros_like(self._history)
        history[0, 0] = 1
        history[0, 1:] = (ending @ self._history)[:-1] / ending.sum()
        history[1:, 1:] = self._history[:-1, :-1]
        self._history = history

        starts = np.concatenate(([ending.sum()], self.starts[:-1]))
        starts[-1] += self.starts[-1]
        scores = features @ self._weights
        scores[0] += bonus
        starts *= np.exp(np.maximum(scores - scores.max(), -60))
        self.starts = starts / starts.sum()

    def commit(self, lag: int) -> None:
        """Take the boundary `lag` units back as certain, and rule out any before it."""
        starts = self.starts * self._history[:, lag]
        self.starts = starts / starts.sum()
        self._history[:, lag:] = 0
