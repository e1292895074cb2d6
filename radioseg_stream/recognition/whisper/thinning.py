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
from scipy.special import ndtr

from radioseg_stream.recognition.whisper.checkpoint import Checkpoint, Weight
from radioseg_stream.recognition.whisper.directions import Pairing, Spread
from radioseg_stream.recognition.whisper.graph import rounding_of
from radioseg_stream.recognition.whisper.network import (
    Factors,
    Linear,
    encoder_parts,
    unwidened,
    widened,
)
from radioseg_stream.recognition.whisper.runner import HEAD, Table

PLAN_FILE = Path(__file__).parents[2] / "data" / "thinning.npz"
# The parts that may be split, and what each is given. The values may not: an error in them is the
# same for a whole clip, which Whisper takes very ill.
INPUTS = {
    **{"q": "normed", "k": "normed", "out": "mixed"},
    **{"up": "fed", "down": "active", "bypass": "fed"},
}

_FOR_A_MEAN = 5  # one frame in so many is enough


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


def unpacked(stakes: NDArray[np.int8]) -> Weight:
    """They are stored in quarters of an octave."""
    return np.asarray(np.exp2(stakes / 4, dtype=np.float32))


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
            {part: unpacked(plan[f"stakes_{part}"][at]) for part in INPUTS},
            {part: int(rank) for part, rank in zip(INPUTS, plan["ranks"][at], strict=True) if rank},
            tuple(plan["widths"][at].tolist()),
        )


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
    active = activity(inputs["fed"][:: 1 if "down" in plan.ranks else _FOR_A_MEAN], whole["up"])
    if "down" in plan.ranks:
        heard["active"] = Spread(active)
    stakes = plan.stakes | {"up": plan.stakes["up"][plan.neurons]}
    parts = {
        part: heard[INPUTS[part]].factors(linear, stakes[part], plan.ranks[part])
        if part in plan.ranks
        else [linear]
        for part, linear in whole.items()
    }
    looking, telling = pairings(whole, heard, unwidened(rest[0][0]), stakes["out"])
    rest = _narrow(parts, looking, telling, plan.widths, rest)
    means = dict.fromkeys("qkv", heard["normed"].mean) | {"down": active.mean(axis=0)}
    for part, mean in (means | dict.fromkeys(("up", "bypass"), heard["fed"].mean)).items():
        weight, bias = parts[part][0]
        parts[part][0] = weight, bias + rounding_of(weight) @ mean
    return parts, rest


def _narrow(
    parts: dict[str, Factors],
    looking: Pairing,
    telling: Pairing,
    widths: tuple[int, int],
    rest: list[Table],
) -> list[Table]:
    """Narrows the heads of `parts`, and returns the rest to go with them."""
    width = widths[0] - 1
    (of_q, of_k), (of_out, of_v) = looking.narrowed(width), telling.narrowed(widths[1])
    for part, maps, mean in (("q", of_q, 0), ("k", of_k, looking.mean), ("v", of_v, telling.mean)):
        weight, bias = parts[part][-1]
        linear = maps @ weight, maps @ (bias - mean)
        parts[part][-1] = linear if part == "v" else widened(linear, part == "q", width)
    weight, bias = parts["out"][0]
    parts["out"][0] = weight @ of_out.T, bias + weight @ telling.mean
    keys = (unwidened(rest[0]) - looking.mean) @ of_k.T
    places = range(width, keys.shape[2] + 1, width)
    keys = np.insert(keys, places, rest[0][..., HEAD :: HEAD + 1], axis=2)
    return [keys, (unwidened(rest[1]) - telling.mean) @ of_v.T]
