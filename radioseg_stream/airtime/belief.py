"""What kind of piece is on air, and where it began: a semi-Markov model, filtered unit by unit.

A state is a kind and a start, the number of units ago. Each unit either goes on with the piece or
starts another. All the weights are fitted, those of transitions and durations too.
"""

import json
from collections import deque
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.airtime.features import WINDOW, Evidence, Table

WEIGHTS_FILE = Path(__file__).parent.parent / "data" / "decoder.json"
INPUTS = ("phonemes", "text")  # each has its own weights, as its evidence differs
KINDS = ("news", "talk", "advert", "music", "frame")
NEWS, TALK = 0, 1

_WORST_FIT = -60  # nats; a floor that keeps every state possible in floating point

Chances = NDArray[np.float64]


class Weights(NamedTuple):
    """Each has a column for each kind, and the first five a row for each feature."""

    unit: Table
    first: Table  # added for a unit in the piece's first sentence
    span: Table
    start: Table
    end: Table
    after: Table  # a row for each kind that went before, and the last for a silence


class Step(NamedTuple):
    """One unit's part in the chance of a path."""

    fit: Chances  # kinds × starts
    ending: Chances  # likewise, of the piece that would end just before the unit
    after: Chances


@cache
def shipped_weights() -> list[Weights]:
    """For each of INPUTS."""
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    return [
        Weights(*(np.array([*stored[name][part].values()], np.float32) for part in Weights._fields))
        for name in INPUTS
    ]


def step_of(evidence: Evidence, weights: Weights) -> Step:
    scores = evidence.span @ weights.span + evidence.unit @ weights.unit
    scores[: evidence.earlier + 1] += evidence.unit @ weights.first
    scores[0] += evidence.start @ weights.start
    fit = np.exp(np.maximum(scores - scores.max(), _WORST_FIT), dtype=float)
    return Step(
        fit.T, np.exp(evidence.end @ weights.end, dtype=float).T, np.exp(weights.after, dtype=float)
    )


class _Moment(NamedTuple):
    step: Step
    states: Chances  # after the unit, given those so far
    leaving: Chances  # the states before it, times their chance of ending there
    entering: Chances  # by kind


class Belief:
    def __init__(self) -> None:
        self._moments: deque[_Moment] = deque(maxlen=WINDOW + 1)

    @property
    def states(self) -> Chances:
        return self._moments[-1].states

    def feed(self, step: Step) -> None:
        states = np.zeros(step.fit.shape)
        if self._moments:
            before = self.states
            leaving = before * step.ending
            entering = leaving.sum(axis=1) @ step.after[:-1]
            states[:, 1:] = before[:, :-1]
            states[:, -1] += before[:, -1]
        else:
            leaving, entering = states.copy(), step.after[-1]
        states[:, 0] = entering
        states *= step.fit
        self._moments.append(_Moment(step, states / states.sum(), leaving, entering))

    def looking_back(self, count: int) -> tuple[Chances, Chances]:
        """For each of the last units, oldest first, and each kind: the chance that the unit is of
        that kind, and that it starts a piece of it.
        """
        states = np.zeros((count, *self.states.shape))
        states[-1:] = self.states
        for at in range(count - 1, 0, -1):
            step, _, leaving, entering = self._moments[at - count]
            states[at - 1] = leaving * (step.after[:-1] @ (states[at, :, 0] / entering))[:, None]
            states[at - 1, :, :-1] += states[at, :, 1:]
        return states.sum(axis=2), states[:, :, 0]

    def assume(self, lag: int, possible: NDArray[np.bool_]) -> None:
        """Rule out the other states of the unit `lag` before the latest."""
        *later, own = (self._moments.pop().step for _ in range(lag + 1))
        for step in (own._replace(fit=own.fit * possible), *reversed(later)):
            self.feed(step)
