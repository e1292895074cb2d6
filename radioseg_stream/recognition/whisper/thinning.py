"""Leaves out of turbo's encoder what its words do not hang on.

Most feed-forward neurons stay on a stretch of their curve that is nearly straight, so one matrix,
the *bypass*, does the work of them all. Most matrices have a low rank on speech, and most heads use
few of their dimensions. How far each may be cut was measured on many voices: that is the *plan*,
from `tools/training/plan_thinning.py`. The directions are too large to ship, and are found here.
"""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag, eigh, qr
from scipy.special import ndtr

from radioseg_stream.recognition.whisper.checkpoint import Checkpoint, Weight
from radioseg_stream.recognition.whisper.graph import rounding_of
from radioseg_stream.recognition.whisper.network import Factors, Linear, encoder_parts, widened
from radioseg_stream.recognition.whisper.runner import HEAD, Table

PLAN_FILE = Path(__file__).parents[2] / "data" / "thinning.npz"
# The parts that may be split, and what each is given. The values may not: an error in them is the
# same for a whole clip, which Whisper takes very ill.
INPUTS = {
    **{"q": "normed", "k": "normed", "out": "mixed"},
    **{"up": "fed", "down": "active", "bypass": "fed"},
}

_UNHEARD = 0.2  # of each input's own variance is added, for what one synthetic voice lacks
_FOR_A_MEAN = 5  # one frame in so many is enough
_RIDGE = 1e-5  # some heads have dimensions that are all but unused
_SPARE, _ROUNDS = 32, 2  # directions, and rounds, of the search for the largest


class LayerPlan(NamedTuple):
    neurons: NDArray[np.bool_]  # that are kept
    slopes: Weight  # of the others
    bias: Weight  # what those add besides
    mixed: Weight  # the mean of what the heads give, which differs from voice to voice
    stakes: dict[str, Weight]  # for each part: how much the words hang on each of its outputs
    ranks: dict[str, int]  # of the parts that are split in two
    widths: tuple[int, int]  # of a head's keys, with their bias; and of its values


def identity(model: Checkpoint) -> str:
    """Of its encoder. Any training changes it."""
    layers = range(model.config["encoder_layers"])
    biases = np.concatenate([model[f"encoder.layers.{layer}.fc1.bias"] for layer in layers])
    return hashlib.sha256(biases.tobytes()).hexdigest()


def plans_for(model: Checkpoint) -> Iterator[LayerPlan]:
    """For each layer; or none, if it is another model."""
    with np.load(PLAN_FILE) as file:
        plan = dict(file)
    for at, neurons in enumerate(plan["neurons"] if plan["identity"] == identity(model) else ()):
        yield LayerPlan(
            neurons,
            plan["slopes"][at, ~neurons].astype(np.float32),
            plan["bias"][at],
            plan["mixed"][at].astype(np.float32),
            {part: np.exp2(plan[f"stakes_{part}"][at] / 4, dtype=np.float32) for part in INPUTS},
            {part: int(rank) for part, rank in zip(INPUTS, plan["ranks"][at], strict=True) if rank},
            tuple(plan["widths"][at].tolist()),
        )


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


def pairings(
    parts: Mapping[str, Linear], heard: Mapping[str, Spread], rest_keys: Table, stakes: Weight
) -> tuple[Pairing, Pairing]:
    """Of queries with keys, and of the output's weights with values. `stakes` are the output's."""

    def by_head(weight: Weight, covariance: Weight | None = None) -> Weight:
        spread = weight if covariance is None else weight @ covariance
        return np.asarray(
            spread.reshape(-1, HEAD, weight.shape[1]) @ weight.reshape(-1, HEAD, weight.shape[1]).mT
        )

    normed, mixed = heard["normed"], heard["mixed"]
    query, key = (parts[part][0] @ normed.mean + parts[part][1] for part in "qk")
    queries, keys = (by_head(parts[part][0], normed.covariance) for part in "qk")
    rest = by_head((rest_keys - key).T) / np.float32(len(rest_keys))
    heads = np.split(np.arange(len(key)), len(keys))
    values = np.stack([mixed.covariance[np.ix_(head, head)] for head in heads])
    return (
        Pairing.of(queries + by_head(query[:, None]), keys + rest, key),
        Pairing.of(by_head(parts["out"][0].T * stakes), values, mixed.mean),
    )


def bypassed(
    parts: Mapping[str, Linear], neurons: NDArray[np.bool_], slopes: Weight, bias: Weight
) -> dict[str, Linear]:
    (up, before), (down, after) = parts["up"], parts["down"]
    return {
        **parts,
        "up": (up[neurons], before[neurons]),
        "down": (down[:, neurons], after),
        "bypass": ((down[:, ~neurons] * slopes) @ up[~neurons], bias),
    }


def activity(fed: Table, up: Linear) -> Table:
    stirred = fed @ up[0].T + up[1]
    return np.asarray(stirred * ndtr(stirred))


def thinned(
    model: Checkpoint, layer: int, plan: LayerPlan, inputs: Mapping[str, Table], rest: list[Table]
) -> tuple[dict[str, Factors], list[Table]]:
    """A layer's parts and its rest, by the `inputs` that the whole layer was given."""
    whole = bypassed(encoder_parts(model, layer), plan.neurons, plan.slopes, plan.bias)
    heard = {name: Spread(table) for name, table in inputs.items()}
    heard["mixed"].mean = plan.mixed
    is_split = "down" in plan.ranks
    active = activity(inputs["fed"][:: 1 if is_split else _FOR_A_MEAN], whole["up"])
    heard |= {"active": Spread(active)} if is_split else {}
    stakes = plan.stakes | {"up": plan.stakes["up"][plan.neurons]}
    parts = {
        part: heard[INPUTS[part]].factors(linear, stakes[part], plan.ranks[part])
        if part in plan.ranks
        else [linear]
        for part, linear in whole.items()
    }
    keys, values = (each[0].reshape(len(each[0]), -1, HEAD + 1) for each in rest)
    own_keys, own_values = (each[..., :HEAD].reshape(len(each), -1) for each in (keys, values))
    looking, telling = pairings(whole, heard, own_keys, stakes["out"])
    width = plan.widths[0] - 1
    (of_q, of_k), (of_out, of_v) = looking.narrowed(width), telling.narrowed(plan.widths[1])
    for part, narrow, mean in (
        ("q", of_q, 0),
        ("k", of_k, looking.mean),
        ("v", of_v, telling.mean),
    ):
        weight, bias = parts[part][-1]
        parts[part][-1] = narrow @ weight, narrow @ (bias - mean)
    for part in "qk":
        parts[part][-1] = widened(parts[part][-1], part == "q", width)
    weight, bias = parts["out"][0]
    parts["out"][0] = weight @ of_out.T, bias + weight @ telling.mean
    means = {name: each.mean for name, each in heard.items()} | {"active": active.mean(axis=0)}
    for part, name in (INPUTS | {"v": "normed"}).items():
        if part != "out":  # its input is centred
            weight, bias = parts[part][0]
            parts[part][0] = weight, bias + rounding_of(weight) @ means[name]
    narrow_keys = ((own_keys - looking.mean) @ of_k.T).reshape(len(keys), -1, width)
    narrow_keys = np.concatenate([narrow_keys, keys[..., HEAD:]], axis=2).reshape(len(keys), -1)
    return parts, [narrow_keys[None], ((own_values - telling.mean) @ of_v.T)[None]]


def _turn(size: int) -> Weight:
    """At random, so that the values after it are of a size, and quantise evenly."""
    return np.asarray(qr(np.random.default_rng(0).standard_normal((size, size), np.float32))[0])
