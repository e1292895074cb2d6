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
        self._fresh = True

    @property
    def boundaries(self) -> Vector:
        """The chance of a boundary k units before the latest unit, whatever came after it."""
        return np.asarray(self.starts.dot(self._history))

    def feed(self, features: Matrix, shortness: Matrix, bonus: float = 0.0) -> None:
        if self._fresh:
            self.starts[0], self._fresh = 1, False
            return
        ending = self.starts * np.exp(shortness.dot(self._short_story))
        ended = sum(ending.tolist())
        history = np.zeros(self._history.shape)
        history[0, 0] = 1
        history[0, 1:] = ending.dot(self._history)[:-1] / ended
        history[1:, 1:] = self._history[:-1, :-1]
        self._history = history

        starts = np.empty(WINDOW + 1)
        starts[0], starts[1:] = ended, self.starts[:-1]
        starts[-1] += self.starts[-1]
        scores = features.dot(self._weights)
        scores[0] += bonus
        starts *= np.exp(np.maximum(scores - max(scores.tolist()), -60))
        self.starts = starts / sum(starts.tolist())

    def commit(self, lag: int) -> None:
        """Take the boundary `lag` units back as certain, and rule out any before it."""
        starts = self.starts * self._history[:, lag]
        self.starts = starts / starts.sum()
        self._history[:, lag:] = 0
