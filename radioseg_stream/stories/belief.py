"""Where the current story began: a semi-Markov model, filtered forwards one unit at a time."""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.stories.features import FEATURES, WINDOW, Table
from radioseg_stream.stories.programme import Part

WEIGHTS_FILE = Path(__file__).parent.parent / "data" / "boundary-weights.json"
KINDS = ("phonemes", "text")  # of unit. Each has its own weights, as its evidence differs
_ENDING = (
    *("boundary_by_brevity", "unannounced"),
    *("short_story", "short_story_by_brevity", "short_story_by_density"),
)
WEIGHT_NAMES = (*FEATURES, *_ENDING)

_BRIEF = 200  # morae; a story of one or two sentences is under this
_USUAL_BRIEF_SHARE = 0.15  # assumed of a station that has not been heard yet
_BRIEF_ADAPTATION = 0.25  # for each story, so that a run of briefs is expected after two or three
_ANNOUNCED_ADAPTATION = 0.4  # likewise
_WORST_FIT = -60  # nats; a floor that keeps every start possible in floating point

Vector = NDArray[np.float64]


@cache
def shipped_weights() -> Vector:
    """A row for each of KINDS. A weight that the file leaves out is not used."""
    weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return np.array([[weights[kind].get(name, 0) for name in WEIGHT_NAMES] for kind in KINDS])


def kind_of(part: Part) -> int:
    return int(part.scored.gist is not None)


class Belief:
    def __init__(self, weights: Vector) -> None:
        self._weights, self._of_ending = np.hsplit(weights, [len(FEATURES)])
        self._brief_share = _USUAL_BRIEF_SHARE  # of this station's recent stories
        self._announced_share = 0.0  # likewise
        self.restart()

    def restart(self) -> None:
        """Forget the units so far, but not what the stories were like."""
        # The chance that the current story began j units before the latest unit.
        self.starts = np.zeros(WINDOW + 1)
        # Row j: given that, the chance of a boundary k units before the latest unit.
        self._history = np.zeros((WINDOW + 1, WINDOW + 1))
        self._fresh = True

    @property
    def boundaries(self) -> Vector:
        """The chance of a boundary k units before the latest unit, whatever came after it."""
        return np.asarray(self.starts.dot(self._history))

    def story_ended(self, morae: int, announced: bool) -> None:
        """`announced` says that the next one was."""
        self._brief_share += _BRIEF_ADAPTATION * ((morae < _BRIEF) - self._brief_share)
        self._announced_share += _ANNOUNCED_ADAPTATION * (announced - self._announced_share)

    def ending_cues(self, density: float) -> tuple[float, ...]:
        """Two for any story's end, and three that count as far as the story is short."""
        brevity = math.sqrt(self._brief_share)
        return brevity, self._announced_share, 1.0, brevity, density

    def fits(self, features: Table, kinds: list[int]) -> Vector:
        """For each unit, how well it fits each start of the story. The best fit is 1."""
        scores = np.vecdot(features, self._weights[kinds, None])
        return np.asarray(
            np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _WORST_FIT))
        )

    def feed(self, fit: Vector, kind: int, shortness: Table, density: float, bonus: float) -> None:
        """`bonus` is added to the log odds of a boundary just before the unit."""
        if self._fresh:
            self.starts[0], self._fresh = 1, False
            return
        terms = (self._of_ending[kind] * self.ending_cues(density)).tolist()
        ending = self.starts * np.exp(shortness * sum(terms[2:]))
        ended = sum(ending.tolist())
        history = np.zeros(self._history.shape)
        history[0, 0] = 1
        history[0, 1:] = ending.dot(self._history)[:-1] / ended
        history[1:, 1:] = self._history[:-1, :-1]
        self._history = history

        starts = np.empty(WINDOW + 1)
        starts[0] = ended * math.exp(bonus + sum(terms[:2]))
        starts[1:] = self.starts[:-1]
        starts[-1] += self.starts[-1]
        starts *= fit
        self.starts = starts / sum(starts.tolist())

    def commit(self, lag: int) -> None:
        """Take the boundary `lag` units back as certain, and rule out any before it."""
        starts = self.starts * self._history[:, lag]
        self.starts = starts / starts.sum()
        self._history[:, lag:] = 0
