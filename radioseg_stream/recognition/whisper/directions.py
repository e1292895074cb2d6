"""Finds the few directions in which a linear layer, or a head of attention, does its work."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, eigh, qr

from radioseg_stream.recognition.whisper.checkpoint import Weight
from radioseg_stream.recognition.whisper.network import Factors, Linear
from radioseg_stream.recognition.whisper.runner import HEAD, Table

_UNHEARD = 0.2  # of each input's own variance is added, for what one synthetic voice lacks
_RIDGE = 1e-5  # some heads have dimensions that are all but unused
_SPARE, _ROUNDS = 32, 2  # directions, and rounds, of the search for the largest


class Spread:
    """Of the inputs to a linear layer."""

    def __init__(self, inputs: Table) -> None:
        self.mean = inputs.mean(axis=0)
        centred = inputs - self.mean
        self.covariance = centred.T @ centred / np.float32(len(inputs))
        self.covariance[np.diag_indices(len(self.mean))] *= 1 + _UNHEARD

    def ways(self, weight: Weight, stakes: Weight, rank: int) -> Weight:
        """The principal directions of its outputs times their stakes, the largest first."""
        weight = weight * stakes[:, None]
        size = (len(weight), min(len(weight), rank + _SPARE))
        ways = np.random.default_rng(0).standard_normal(size, np.float32)
        for _ in range(_ROUNDS):
            ways = qr(weight @ (self.covariance @ (weight.T @ ways)), mode="economic")[0]
        first = weight.T @ ways
        return np.asarray(ways @ eigh(first.T @ self.covariance @ first)[1][:, : -rank - 1 : -1])

    def factors(self, linear: Linear, stakes: Weight, rank: int) -> Factors:
        """Two thin layers that give those directions."""
        weight, bias = linear
        ways = self.ways(weight, stakes, rank) @ _turn(rank)
        first = (ways.T * stakes) @ weight
        return [(first, -first @ self.mean), (ways / stakes[:, None], bias + weight @ self.mean)]


class Pairing(NamedTuple):
    """For each head, two maps that keep the product of two vectors: heads × HEAD × HEAD.

    The rows that keep the most of it come first. The second vector is taken less its `mean`.
    """

    one: Weight
    other: Weight
    mean: Weight

    @classmethod
    def of(cls, squares: Weight, covariances: Weight, mean: Weight) -> "Pairing":
        """From the first vector's second moments, and the other's spread."""
        one, other = (
            np.linalg.cholesky(each + _RIDGE * each.max(axis=(1, 2), keepdims=True) * np.eye(HEAD))
            for each in (squares, covariances)
        )
        left, sizes, right = np.linalg.svd(one.mT @ other)
        roots = np.sqrt(sizes[..., None])
        maps = (right @ other.mT / roots, left.mT @ one.mT / roots)
        return cls(maps[0].astype(np.float32), maps[1].astype(np.float32), mean)

    def narrowed(self, width: int) -> tuple[Weight, Weight]:
        """The two maps, each for all the heads at once."""
        one, other = (block_diag(*_turn(width) @ each[:, :width]) for each in self[:2])
        return one, other


def _turn(size: int) -> Weight:
    """At random, so that the values after it are of a size, and quantise evenly."""
    return np.asarray(qr(np.random.default_rng(0).standard_normal((size, size), np.float32))[0])
