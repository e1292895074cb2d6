"""Makes data/thinning.npz: which of turbo's neurons speech uses, and the rank of each projection.

    python -m tools.training.plan_thinning FOLDER

FOLDER has clips of many speakers. Half are given noise, and some are not squeezed.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.special import ndtr

from radioseg_stream.audio.files import samples_of
from radioseg_stream.audio.splitter import PauseSplitter
from radioseg_stream.audio.vad import Silero
from radioseg_stream.recognition.whisper import cache
from radioseg_stream.recognition.whisper.checkpoint import Checkpoint
from radioseg_stream.recognition.whisper.fitted import FittedRunner
from radioseg_stream.recognition.whisper.prepare import prepare, with_noise
from radioseg_stream.recognition.whisper.runner import HEAD
from radioseg_stream.recognition.whisper.thinning import PARTS, PLAN_FILE, Spread, identity
from radioseg_stream.settings import InputOptions
from radioseg_stream.units import SAMPLE_RATE, Utterance

# The share of the variance that is kept.
NEURONS, SHARES = 0.9995, {"q": 0.9985, "k": 0.9985, "v": 0.9998, "out": 0.9998}
STEP, WORTH_SPLITTING = 32, 512  # sizes are multiples of this; and the highest rank that saves time
TOGETHER = 3  # utterances in a run


def enough(worths, share):
    totals = np.sort(worths.astype(float))[::-1].cumsum()
    return -(-(int(np.searchsorted(totals, share * totals[-1])) + 1) // STEP) * STEP


def runs_in(folder):
    chance, clips = np.random.default_rng(0), []
    for path in sorted(folder.glob("*.mp3")):
        splitter = PauseSplitter(Silero(), 0.5)
        audio = np.concatenate(list(samples_of(path, InputOptions(), SAMPLE_RATE)))
        cuts = splitter.feed(audio) + splitter.flush()
        clips += [each.samples for each in cuts if isinstance(each, Utterance)]
    runs = (np.concatenate(clips[at : at + TOGETHER]) for at in range(0, len(clips), TOGETHER))
    return [with_noise(run, chance) if number % 2 else run for number, run in enumerate(runs)]


def plan_of(model, name, x, normed, mixed):
    mixed = np.delete(mixed, np.s_[HEAD :: HEAD + 1], axis=1)
    spreads, ranks = {False: Spread(normed), True: Spread(mixed)}, []
    for part in PARTS:
        weight, bias = model.linear(f"{name}.self_attn.{part}_proj")
        outputs = weight @ spreads[part == "out"].covariance @ weight.T
        rank = enough(np.linalg.eigvalsh(outputs), SHARES[part])
        ranks.append(rank * (rank <= WORTH_SPLITTING))
    x = x + mixed @ weight.T + bias
    scale, shift = model.norm(f"{name}.final_layer_norm")
    x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
    (up, before), (down, _) = model.linear(f"{name}.fc1"), model.linear(f"{name}.fc2")
    active = (x * scale + shift) @ up.T + before
    active *= ndtr(active)
    worths = active.var(axis=0) * np.square(down).sum(axis=0)
    kept = worths.argsort()[::-1].argsort() < enough(worths, NEURONS)
    return kept, (down @ (active.mean(axis=0) * ~kept)).astype(np.float16), ranks


def main(folder):
    source, plans = cache.checkpoint(cache.BEST), []
    model = Checkpoint(source)
    with tempfile.TemporaryDirectory() as scratch:
        prepare(source, Path(scratch), whole=True)
        runner = FittedRunner(Path(scratch))
        rows = [
            runner.embed(r, runner.squeeze if n % 7 else 1) for n, r in enumerate(runs_in(folder))
        ]
        for layer in range(len(runner.layers)):
            outputs = (runner.through(layer, x, "y", "normed", "mixed") for x in rows)
            following, *inputs = zip(*outputs, strict=True)
            tables = (np.concatenate(each, axis=1)[0] for each in (rows, *inputs))
            plans.append(plan_of(model, f"encoder.layers.{layer}", *tables))
            print(layer, plans[-1][0].sum(), plans[-1][2], flush=True)
            rows = following
    neurons, bias, ranks = zip(*plans, strict=True)
    np.savez_compressed(
        PLAN_FILE, identity=identity(model), neurons=neurons, bias=bias, ranks=ranks
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
