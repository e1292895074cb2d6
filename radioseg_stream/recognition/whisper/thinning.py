"""Leaves out of turbo's encoder what speech does not use.

In its earlier layers few feed-forward neurons ever stir, and the attention's projections have a low
rank. Which neurons to keep, and each rank, were measured on many voices: that is the *plan*, from
`tools/training/plan_thinning.py`. The directions are too large to ship, so they are found here.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, qr

from radioseg_stream.recognition.whisper.checkpoint import Checkpoint, Weight
from radioseg_stream.recognition.whisper.runner import Table

PLAN_FILE = Path(__file__).parents[2] / "data" / "thinning.npz"
PARTS = ("q", "k", "v", "out")

_UNHEARD = 0.05  # of each input's own variance is added, for what one synthetic voice lacks
_SPARE, _ROUNDS = 32, 2  # directions, and rounds, of the search for the largest

Factors = list[tuple[Weight, Weight]]  # linear layers, one after another


class LayerPlan(NamedTuple):
    neurons: NDArray[np.bool_]  # that are kept
    bias: Weight  # what the others add on average
    ranks: dict[str, int]  # of the parts that are split in two


def identity(model: Checkpoint) -> str:
    """Of its encoder. Any training changes it."""
    layers = range(model.config["encoder_layers"])
    biases = np.concatenate([model[f"encoder.layers.{layer}.fc1.bias"] for layer in layers])
    return hashlib.sha256(biases.tobytes()).hexdigest()


def plans_for(model: Checkpoint) -> Iterator[LayerPlan]:
    """For each layer; or none, if it is another model."""
    with np.load(PLAN_FILE) as plan:
        if plan["identity"] == identity(model):
            for neurons, bias, ranks in zip(
                plan["neurons"], plan["bias"], plan["ranks"], strict=True
            ):
                split = {part: int(rank) for part, rank in zip(PARTS, ranks, strict=True) if rank}
                yield LayerPlan(neurons, bias.astype(np.float32), split)


class Spread:
    """Of the inputs to a linear layer."""

    def __init__(self, inputs: Table) -> None:
        self.mean = inputs.mean(axis=0)
        centred = inputs - self.mean
        self.covariance = centred.T @ centred / np.float32(len(inputs))

    def factors(self, weight: Weight, bias: Weight, rank: int) -> Factors:
        """Two thin layers that give the principal directions of its output."""
        chance = np.random.default_rng(0)
        inputs = self.covariance + _UNHEARD * np.diag(self.covariance.diagonal())
        outputs = weight @ inputs @ weight.T
        ways = chance.standard_normal((len(weight), rank + _SPARE), np.float32)
        for _ in range(_ROUNDS):
            ways = qr(outputs @ ways, mode="economic")[0]
        ways = ways @ eigh(ways.T @ outputs @ ways)[1][:, -rank:]
        # Turned at random, so that the values between the two are of a size, and quantise evenly.
        ways = ways @ qr(chance.standard_normal((rank, rank), np.float32))[0]
        first = ways.T @ weight
        return [(first, -first @ self.mean), (ways, bias + weight @ self.mean)]
