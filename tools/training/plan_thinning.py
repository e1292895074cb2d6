"""Makes data/thinning.npz: how far each part of turbo's encoder may be cut.

    python -m tools.training.plan_thinning FOLDER

FOLDER has clips of many speakers. Half are given noise, and some are not squeezed. A neuron, a rank
or a dimension of a head is kept if its *worth*, the square of what its loss would do to the scores
of the tokens, is above the price of its products. Directions are those that the product will find
in its synthetic voice, so what that voice lacks is counted. It needs torch, and 20 GB of memory.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.special import ndtr

from radioseg_stream.audio.files import samples_of
from radioseg_stream.audio.splitter import PauseSplitter
from radioseg_stream.audio.vad import Silero
from radioseg_stream.recognition.whisper import cache, thinning
from radioseg_stream.recognition.whisper.checkpoint import Checkpoint
from radioseg_stream.recognition.whisper.directions import Spread
from radioseg_stream.recognition.whisper.network import encoder_parts, unwidened
from radioseg_stream.recognition.whisper.prepare import prepare, sample_inputs, with_noise
from radioseg_stream.recognition.whisper.runner import HEAD
from radioseg_stream.recognition.whisper.thinning import INPUTS
from radioseg_stream.settings import InputOptions
from radioseg_stream.units import SAMPLE_RATE, Utterance

PRICE = 2.5e-11  # of one multiply-add for each frame
# What other work costs, in 8-bit multiply-adds: a neuron's curve, one more matrix, and one
# dimension of every head in attention.
CURVE, MATRIX, ATTENTION = 55, 30_000, 17_500
STEP, HEAD_STEP, HIGHEST_RANK = 32, 16, 768  # sizes are multiples of the first two
BLOCK, LONG_BLOCK = 8, 256  # frames whose errors go together: those of a sound, and of a voice
# Noise that is added to the gradients, as a share of them. An error that the whole layers after it
# would remove has no gradient, but thinned ones let it pile up.
BLIND = 1.3
MOST_TO_SPLIT = 4400  # neurons; a layer that keeps more has no low rank
TOGETHER = 3  # utterances in a run


def runs_in(folder):
    chance, clips = np.random.default_rng(0), []
    for path in sorted(folder.glob("*.mp3")):
        splitter = PauseSplitter(Silero(), 0.5)
        audio = np.concatenate(list(samples_of(path, InputOptions(), SAMPLE_RATE)))
        cuts = splitter.feed(audio) + splitter.flush()
        clips += [each.samples for each in cuts if isinstance(each, Utterance)]
    runs = (np.concatenate(clips[at : at + TOGETHER]) for at in range(0, len(clips), TOGETHER))
    return [with_noise(run, chance) if number % 2 else run for number, run in enumerate(runs)]


def pooled(traces):
    """Those of one layer. A clip that Whisper is unsure of is kept from outweighing the rest."""
    sizes = np.array([np.square(trace["down"]).mean() for trace in traces])
    scales = np.minimum(1, np.sqrt(2 * np.median(sizes) / sizes))
    real = {
        name: np.concatenate(
            [
                trace[name][: len(trace[name]) // BLOCK * BLOCK] * (scale if name in INPUTS else 1)
                for trace, scale in zip(traces, scales, strict=True)
            ]
        )
        for name in traces[0]
    }
    chance = np.random.default_rng(0)
    for part in ("out", "down"):
        real[part] += (
            BLIND * real[part].std() * chance.standard_normal(real[part].shape, np.float32)
        )
    return real


def worths(values, gradients):
    """Of each column."""
    effects = (values * gradients).reshape(-1, BLOCK, values.shape[1]).sum(axis=1)
    lasting = np.add.reduceat(effects, range(0, len(effects), LONG_BLOCK // BLOCK))
    return (np.square(effects).sum(axis=0) + np.square(lasting).sum(axis=0)) / (2 * len(values))


def best_size(worth, cost, step, beyond=0.0):
    """How many of the first are best kept, at this cost each; and the loss and price of that."""
    sizes = np.arange(step, len(worth) + 1, step)
    totals = np.append(worth[::-1].cumsum()[::-1], 0)[sizes] + beyond + PRICE * cost * sizes
    return int(sizes[totals.argmin()]), totals.min()


class Planner:
    """For one layer: `real` is pooled from the traces, and `sample` is the synthetic voice's."""

    def __init__(self, parts, real, sample, rest):
        self.parts, self.real, self.sample = parts, dict(real), sample
        self.heard = {name: Spread(table) for name, table in sample.items()}
        self.heard["mixed"].mean = real["mixed"].mean(axis=0)
        self.stirred = real["fed"] @ parts["up"][0].T + parts["up"][1]
        self.active = thinning.activity(real["fed"], parts["up"])
        stirred, active = (each - each.mean(axis=0) for each in (self.stirred, self.active))
        self.slopes = (stirred * active).mean(axis=0) / stirred.var(axis=0)
        bends, gradients = active - self.slopes * stirred, real["down"] @ parts["down"][0]
        # A neuron that seldom stirs has too few effects to be judged by them alone.
        seen, usual = worths(bends, gradients), bends.var(axis=0) * gradients.var(axis=0)
        self.neurons = seen / 2 + usual * np.median(seen[usual > 0] / usual[usual > 0]) / 2
        steepness = ndtr(self.stirred) + self.stirred * np.exp(self.stirred**2 / -2) / 2.5066
        self.real |= {"up": gradients * steepness, "bypass": real["down"]}
        self.stakes = {}
        for part in INPUTS:
            sizes = np.sqrt(np.square(self.real[part]).mean(axis=0))
            self.stakes[part] = np.rint(4 * np.log2(sizes / sizes.mean() + 0.1)).astype(np.int8)
        self.curves = {part: self._curve(part, parts[part]) for part in ("q", "k", "out")}
        likely = self._kept(3 * len(parts["q"][0]) / 2)
        for part, linear in self._bypassed(likely).items():
            if part in ("up", "down") and likely.sum() < MOST_TO_SPLIT:
                self.curves[part] = self._curve(part, linear, likely)
        self.heads = self._heads(unwidened(rest[0][0]))

    def _curve(self, part, linear, kept=None):
        """The worth of each direction of a part, and of all that lie beyond the highest rank."""
        stakes, gradients = thinning.unpacked(self.stakes[part]), self.real[part]
        if part == "up":
            stakes, gradients = stakes[kept], gradients[:, kept]
        if part == "down":
            spread = Spread(
                thinning.activity(self.sample["fed"], [x[kept] for x in self.parts["up"]])
            )
            inputs = self.active[:, kept]
        else:
            spread, inputs = self.heard[INPUTS[part]], self.real[INPUTS[part]]
        ways = spread.ways(linear[0], stakes, min(HIGHEST_RANK, *linear[0].shape))
        outputs, gradients = (inputs - spread.mean) @ (linear[0].T * stakes), gradients / stakes
        values = outputs @ ways
        return worths(values, gradients @ ways), worths(outputs - values @ ways.T, gradients).sum()

    def _heads(self, rest_keys):
        real, stakes = self.real, thinning.unpacked(self.stakes["out"])
        looking, telling = thinning.pairings(self.parts, self.heard, rest_keys, stakes)
        queries = real["normed"] @ self.parts["q"][0].T + self.parts["q"][1]
        of_values = real["mixed"] - telling.mean, real["out"] @ self.parts["out"][0]

        def by_dimension(tables, maps):
            mapped = (
                np.einsum("thi,hji->thj", x.reshape(len(x), -1, HEAD), each, optimize=True)
                for x, each in zip(tables, maps, strict=True)
            )
            return worths(*(x.reshape(len(x), -1) for x in mapped)).reshape(-1, HEAD).sum(axis=0)

        keys = by_dimension((queries, real["q"]), (looking.one, looking.other))
        return np.append(1, keys), by_dimension(of_values, (telling.other, telling.one))

    def _kept(self, cost):
        order = np.argsort(-self.neurons)
        count = best_size(self.neurons[order], CURVE + cost, STEP)[0]
        return order.argsort() < min(count, len(order) - STEP)

    def _bypassed(self, kept):
        lines = self.active.mean(axis=0) + self.slopes * (
            self.parts["up"][1] - self.stirred.mean(axis=0)
        )
        bias = self.parts["down"][0] @ (lines * ~kept)
        return thinning.bypassed(self.parts, kept, self.slopes[~kept], bias)

    def plan(self):
        """Each choice changes what the others cost, so they are made in turn."""

        def rank(curve, inputs, outputs):
            size, total = best_size(curve[0], inputs + outputs, STEP, curve[1])
            return size * int(total + PRICE * MATRIX < PRICE * inputs * outputs)

        def cost(*parts):
            """Of one more value between the two."""
            return sum(ranks.get(part) or width for part in parts)

        width, ranks = len(self.parts["q"][0]), dict.fromkeys(INPUTS, 0)
        for _ in range(3):
            widths = [
                best_size(worth, ATTENTION + width // HEAD * cost(*pair), HEAD_STEP)[0]
                for worth, pair in zip(self.heads, ("qk", ("v", "out")), strict=True)
            ]
            kept = self._kept(cost("up", "down"))
            for part, curve in self.curves.items():
                of_heads = widths[part == "out"] * width // HEAD
                ranks[part] = rank(curve, width, kept.sum() if part in ("up", "down") else of_heads)
        bypass = self._bypassed(kept)["bypass"]
        ranks["bypass"] = rank(self._curve("bypass", bypass), width, width)
        return {
            "neurons": kept,
            "slopes": (self.slopes * ~kept).astype(np.float16),
            "bias": bypass[1],
            "mixed": self.heard["mixed"].mean.astype(np.float16),
            "ranks": list(ranks.values()),
            "widths": widths,
            **{f"stakes_{part}": stakes for part, stakes in self.stakes.items()},
        }


def save(model, plans, path=thinning.PLAN_FILE):
    tables = {name: [plan[name] for plan in plans] for name in plans[0]}
    np.savez_compressed(path, identity=thinning.identity(model), **tables)


def main(folder):
    import torch

    from tools.training.sensitivity import Replica

    torch.manual_seed(0)
    source, plans = cache.checkpoint(cache.BEST), []
    model = Checkpoint(source)
    with tempfile.TemporaryDirectory() as scratch:
        prepare(source, Path(scratch), whole=True)
        replica = Replica(model, Path(scratch))
        runner, runs = replica.runner, enumerate(runs_in(folder))
        traces = [replica.trace(run, runner.squeeze if n % 9 else 1) for n, run in runs]
        for layer, sample in enumerate(sample_inputs(runner)):
            real = pooled([trace.pop(0) for trace in traces])
            planner = Planner(encoder_parts(model, layer), real, sample, runner.encoder_rest[layer])
            plans.append(plan := planner.plan())
            print(layer, plan["neurons"].sum(), plan["ranks"], plan["widths"], flush=True)
    save(model, plans)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
