"""Where the current story began: a semi-Markov model, filtered forwards one unit at a time."""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.stories.features import FEATURES, WINDOW, Table

WEIGHTS_FILE = Path(__file__).parent.parent / "data" / "boundary-weights.json"
WEIGHT_NAMES = (*FEATURES, "boundary_by_brevity", "short_story", "short_story_by_brevity")

_BRIEF = 200  # morae; a story of one or two sentences is under this
_USUAL_BRIEF_SHARE = 0.15  # assumed of a station that has not been heard yet
_BRIEF_ADAPTATION = 0.25  # for each story, so that a run of briefs is expected after two or three
_WORST_FIT = -60  # nats; a floor that keeps every start possible in floating point

Vector = NDArray[np.float64]


@cache
def shipped_weights() -> Vector:
    weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return np.array([weights[name] for name in WEIGHT_NAMES])


class Belief:
    def __init__(self, weights: Vector) -> None:
        self._weights = weights[: len(FEATURES)]
        self._by_brevity, self._short, self._short_by_brevity = weights[len(FEATURES) :].tolist()
        self._brief_share = _USUAL_BRIEF_SHARE  # of this station's recent stories
        self.restart()

    def restart(self) -> None:
        """Forget the units so far, but not how brief the stories were."""
        # The chance that the current story began j units before the latest unit.
        self.starts = np.zeros(WINDOW + 1)
        # Row j: given that, the chance of a boundary k units before the latest unit.
        self._history = np.zeros((WINDOW + 1, WINDOW + 1))
        self._fresh = True

    @property
    def brevity(self) -> float:
        return math.sqrt(self._brief_share)

    @property
    def boundaries(self) -> Vector:
        """The chance of a boundary k units before the latest unit, whatever came after it."""
        return np.asarray(self.starts.dot(self._history))

    def story_ended(self, morae: int) -> None:
        self._brief_share += _BRIEF_ADAPTATION * ((morae < _BRIEF) - self._brief_share)

    def fits(self, features: Table) -> Vector:
        """For each unit, how well it fits each start of the story. The best fit is 1."""
        scores = np.vecdot(features, self._weights)
        return np.asarray(
            np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _WORST_FIT))
        )

    def feed(self, fit: Vector, shortness: Table, bonus: float) -> None:
        """`bonus` is added to the log odds of a boundary just before the unit."""
        if self._fresh:
            self.starts[0], self._fresh = 1, False
            return
        brevity = self.brevity
        ending = self.starts * np.exp(shortness * (self._short + self._short_by_brevity * brevity))
        ended = sum(ending.tolist())
        history = np.zeros(self._history.shape)
        history[0, 0] = 1
        history[0, 1:] = ending.dot(self._history)[:-1] / ended
        history[1:, 1:] = self._history[:-1, :-1]
        self._history = history

        starts = np.empty(WINDOW + 1)
        starts[0] = ended * math.exp(bonus + self._by_brevity * brevity)
        starts[1:] = self.starts[:-1]
        starts[-1] += self.starts[-1]
        starts *= fit
        self.starts = starts / sum(starts.tolist())

    def commit(self, lag: int) -> None:
        """Take the boundary `lag` units back as certain, and rule out any before it."""
        starts = self.starts * self._history[:, lag]
        self.starts = starts / starts.sum()
        self._history[:, lag:] = 0
